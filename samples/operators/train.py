"""Trains a small convolutional network twice: with PyTorch's batch norm, and with paracc's."""

import argparse
from pathlib import Path
from typing import Any, Callable

import paracc
import torch
from torch import nn

ops = paracc.load(Path(__file__).parents[1] / "batchnorm" / "batchnorm.parac")
batchnorm = ops.batchnorm_forward.with_backward(ops.batchnorm_backward)


class BatchNorm(nn.BatchNorm2d):  # type: ignore[misc]
    def forward(self, x: Any) -> Any:
        state = (self.weight, self.bias, self.running_mean, self.running_var)
        if not self.training:
            return ops.batchnorm_inference(x, *state, self.eps)
        return batchnorm(x, *state, self.momentum, self.eps)[0]


def stripes(count: int) -> tuple[Any, Any]:
    """Noisy images of stripes in one of four directions, and those directions."""
    direction = torch.randint(4, (count,))
    angle = (direction * torch.pi / 4).view(-1, 1, 1, 1)
    line = torch.arange(16.0)
    waves = torch.sin(line * angle.cos() + line[:, None] * angle.sin() + 6 * torch.rand_like(angle))
    return waves + torch.randn_like(waves), direction


def train(norm: Callable[[int], Any], steps: int, device: str) -> tuple[list[float], float]:
    """Gives the loss at each step, and then the accuracy on new images."""
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Conv2d(1, 8, 3, bias=False), norm(8), nn.ReLU(),
        nn.Conv2d(8, 16, 3, stride=2, bias=False), norm(16), nn.ReLU(),
        nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 4)).to(device)
    optimiser = torch.optim.SGD(network.parameters(), lr=0.1, momentum=0.9)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    losses = []
    for _ in range(steps):
        images, labels = stripes(64)
        loss = nn.functional.cross_entropy(network(images.to(device)), labels.to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    images, labels = stripes(512)
    with torch.no_grad():
        guesses = network.eval()(images.to(device)).argmax(1).cpu()
    return losses, (guesses == labels).float().mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    theirs, their_accuracy = train(nn.BatchNorm2d, options.steps, options.device)
    ours, our_accuracy = train(BatchNorm, options.steps, options.device)
    print("    step  PyTorch   paracc")
    for step in range(0, options.steps, 5):
        print(f"{step:8} {theirs[step]:8.5f} {ours[step]:8.5f}")
    print(f"accuracy {their_accuracy:8.3f} {our_accuracy:8.3f}")


if __name__ == "__main__":
    main()
