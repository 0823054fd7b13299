#include "driver/profile/profile.h"

#include "driver/failure.h"
#include "driver/profile/summary.h"

namespace paracc::driver {
namespace {

void stop_if_interrupted() {
  if (is_interrupted()) refuse("interrupted");
}

}  // namespace

void profile(const ProfileOptions& options) {
  Program program(options.source);
  const Workload workload = workload_of(program, options, {Device::Sim, options.architecture});
  const std::string schedule = schedule_text(options.source.schedule);
  note_interrupts();
  const Measurement measurement = measure(workload, schedule, {});
  stop_if_interrupted();
  if (measurement.kind != Measurement::Kind::Done)
    throw Failure(ExitStatus::BadInput, measurement.error);

  const Breakdown breakdown = breakdown_of(workload, measurement);
  const Registers registers = breakdown.launches.empty()
                                  ? Registers{}
                                  : registers_of(measurement.cuda, options.architecture);
  const std::vector<Advice> advice =
      advice_for(workload, schedule, measurement, breakdown, registers, options.seconds);
  stop_if_interrupted();

  const Summary summary = summary_of(workload, breakdown, registers, advice);
  std::vector<Output> outputs;
  if (options.page != "-") outputs.push_back({"-", as_text(summary, workload.kernel())});
  if (!options.page.empty())
    outputs.push_back({options.page, as_page(summary, breakdown, workload.kernel())});
  std::vector<fs::path> inputs = program.files();
  for (const Argument& argument : workload.subject.given.arguments)
    inputs.push_back(argument.file.path);
  write_outputs(outputs, inputs);
}

}  // namespace paracc::driver
