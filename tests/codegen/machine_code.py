"""Reads the machine code that nvcc makes of a file: each kernel's loops, and what is in them."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# With these, nvcc leaves what `kernels_of` reads. They do not change the code.
NVCC_FLAGS = ["-lineinfo", "--keep"]

# A line of PTX, and the file and line that it was made from.
Origin = tuple[str, str, int]


@dataclass(frozen=True)
class Instruction:
    operation: str  # such as LDG.E.128
    operands: str
    is_guarded: bool
    ptx: str  # the instruction that it was made from
    file: str  # of the innermost call outside the toolkit's headers, or where a packet moves
    line: int

    def __str__(self) -> str:
        return f"{self.operation} at {self.file}:{self.line}"

    @property
    def kind(self) -> str:
        return self.operation.split(".")[0]

    @property
    def divides(self) -> bool:
        """The hardware has no such instruction. It takes a reciprocal, which ptxas may move out of
        a loop while the multiplications and corrections stay. One by a literal is a multiplication.
        """
        is_division = re.search(r"\b(div|rem)\.[su]\d+\s+%\w+, [^,]+, %", self.ptx)
        return bool(is_division or re.match(r"I2F\b.*\.RP", self.operation))

    @property
    def loads(self) -> bool:
        return self.kind in ("LDG", "LDGSTS", "LD")

    @property
    def stores(self) -> bool:
        return self.kind in ("STG", "ST")

    @property
    def is_wide(self) -> bool:
        return ".128" in self.operation


@dataclass
class Kernel:
    name: str
    stack_bytes: int
    loops: list[list[Instruction]]  # each with those inside it
    innermost_loops: list[list[Instruction]]

    def divisions_in_loops(self) -> list[str]:
        return sorted({f"{at.file}:{at.line}" for loop in self.loops for at in loop if at.divides})

    def narrow_accesses(self) -> list[Instruction]:
        """The loads of each innermost loop that has no load of 128 bits, and its stores likewise.
        Narrow ones beside a wide one serve a matrix's end, or one that is not aligned."""
        found = []
        for loop in self.innermost_loops:
            # In the runtime's other headers, the blocks of a team meet word by word.
            own = [at for at in loop if at.file.endswith(".cu") or at.file == "wide.cuh"]
            for accesses in ([at for at in own if at.loads], [at for at in own if at.stores]):
                if not any(at.is_wide for at in accesses):
                    found += accesses
        return found


def faults_in(kernels: dict[str, Kernel]) -> list[str]:
    """Spills are on the stack too. The fallbacks for 64-bit indices may divide."""
    faults = []
    for name, kernel in sorted(kernels.items()):
        if kernel.stack_bytes:
            faults.append(f"{name}: a stack frame of {kernel.stack_bytes} bytes")
        if "_64_bit" not in name:
            faults += [f"{name}: a division in a loop, at {place}"
                       for place in kernel.divisions_in_loops()]
    return faults


def find_nvdisasm(build: Path) -> str:
    folders = [str(build / "nvdisasm/nvidia/cu13/bin"), *os.get_exec_path()]
    found = shutil.which("nvdisasm", path=os.pathsep.join(folders))
    assert found, f"there is no nvdisasm; run scripts/install-nvdisasm {build}"
    return found


def origins_in(ptx: str) -> list[Origin]:
    """By line number, which starts at 1."""
    files = {number: Path(path).name for number, path in re.findall(r'\.file\s+(\d+) "(.*?)"', ptx)
             if path.endswith(".cu") or Path(path).parent.name == "parac"}
    place = ("", 0)
    origins, places = [("", *place)], dict[str, tuple[str, int]]()
    for text in ptx.splitlines():
        if mark := re.match(r"\s*\.loc\s+((\d+) ([1-9]\d*) \d+)(?:.*inlined_at (.*))?", text):
            spot, file, line, caller = mark.groups()
            # A packet that a team's blocks exchange is not data, though it moves as a vector does.
            moves_packet = caller and files.get(caller.split()[0]) == "partial.cuh"
            is_own = file in files and not moves_packet
            place = (files[file], int(line)) if is_own else places.get(caller, place)
            places[spot] = place
        origins.append((text, *place))
    return origins


def loops_in(instructions: list[Instruction], labels: dict[str, int]) -> Iterator[set[int]]:
    """As sets of positions. A branch back is a loop only if its target is on the path that led to
    it, since ptxas also puts rare paths after the end, from where they branch back."""
    def successors(position: int) -> list[int]:
        at = instructions[position]
        targets = [labels[label] for label in re.findall(r"\.L_x_\d+", at.operands)]
        if at.kind not in ("BRA", "BRX", "EXIT", "RET"):
            return targets * (at.kind == "CALL") + [position + 1]
        is_conditional = at.is_guarded or at.kind == "BRA" and not at.operands.startswith("`")
        return targets + [position + 1] * is_conditional

    predecessors, branches_back = defaultdict(list), defaultdict(list)
    path, seen = {0: iter(successors(0))}, {0}
    while path:
        position = next(reversed(path))
        following = next(path[position], None)
        if following is None:
            path.popitem()
            continue
        predecessors[following].append(position)
        if following in path:
            branches_back[following].append(position)
        elif following not in seen and following < len(instructions):
            seen.add(following)
            path[following] = iter(successors(following))

    for head, waiting in branches_back.items():
        body = {head}
        while waiting:
            position = waiting.pop()
            if position not in body:
                body.add(position)
                waiting += predecessors[position]
        yield body


def own_name(mangled: str) -> str:
    """The last of the names that are nested in _ZN...E."""
    name, rest = mangled, mangled.removeprefix("_Z").removeprefix("N")
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end():end], rest[end:]
    return name


def read_kernel(mangled: str, listing: str, origins: list[Origin], stack_bytes: int) -> Kernel:
    instructions, labels, origin = [], {}, ("", "", 0)
    for text in listing.splitlines():
        if found := re.match(r"\s*/\*\w+\*/\s+(@\S+ )?([\w.]+) ?(.*);", text):
            instructions.append(Instruction(found[2], found[3], bool(found[1]), *origin))
        elif found := re.match(r"\s*//## File .*, line (\d+)", text):
            origin = origins[int(found[1])]
        elif found := re.match(r"(\.L_x_\d+):", text):
            labels[found[1]] = len(instructions)
    bodies = list(loops_in(instructions, labels))
    innermost = [body for body in bodies if not any(other < body for other in bodies)]
    return Kernel(own_name(mangled), stack_bytes,
                  *([[instructions[position] for position in sorted(body)] for body in which]
                    for which in (bodies, innermost)))


def kernels_of(source: Path, build: Path) -> dict[str, Kernel]:
    """By name. nvcc has built `source` for sm_90, in its own folder and with NVCC_FLAGS."""
    cubin, = source.parent.glob(f"{source.stem}.*cubin")
    listing = subprocess.run([find_nvdisasm(build), "--print-line-info-ptx", cubin], check=True,
                             stdout=subprocess.PIPE, text=True).stdout
    assert re.search(r"\.target\s+sm_90\b", listing)
    frames = dict(re.findall(r"EIATTR_MIN_STACK_SIZE.*?index@\((\S+)\).*?\.word\s+(0x\w+)", listing,
                             re.DOTALL))
    origins = origins_in(source.with_suffix(".ptx").read_text())
    sections = re.findall(r"^\.text\.(\w+):$(.*?)(?=^//-----|\Z)", listing,
                          re.DOTALL | re.MULTILINE)
    kernels = [read_kernel(name, code, origins, int(frames[name], 16)) for name, code in sections]
    assert kernels and len(kernels) == len(frames)
    return {kernel.name: kernel for kernel in kernels}
