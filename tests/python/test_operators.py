"""The samples of samples/operators, against PyTorch. They run on a GPU if there is one."""

import runpy
from pathlib import Path

import paracc
import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

SAMPLES = Path(__file__).parents[2] / "samples" / "operators"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def differentiable(name):
    ops = paracc.load(SAMPLES / f"{name}.parac")
    return getattr(ops, name).with_backward(getattr(ops, f"{name}_backward"))


def leaf(*shape, dtype=torch.float32):
    return torch.randn(shape, dtype=dtype, device=DEVICE, requires_grad=True)


def assert_same_with_gradients(ours, theirs, *leaves, tolerance=1e-5):
    assert_close(ours, theirs, rtol=tolerance, atol=tolerance)
    weights = torch.randn_like(theirs)
    assert_close(torch.autograd.grad(ours, leaves, weights),
                 torch.autograd.grad(theirs, leaves, weights), rtol=tolerance, atol=10 * tolerance)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("columns", [slice(None), slice(3, 600, 2)], ids=["dense", "strided"])
@pytest.mark.parametrize("has_weight", [True, False])
def test_rms_norm(columns, has_weight):
    whole = leaf(130, 777)
    x = whole[:, columns]
    weight = [leaf(x.shape[1])] if has_weight else []
    ours, _ = differentiable("rms_norm")(x, *weight, eps=1e-5)
    theirs = functional.rms_norm(whole[:, columns], x.shape[1:], *weight, eps=1e-5)
    assert_same_with_gradients(ours, theirs, whole, *weight)


def test_rotary_embedding_of_a_slice():
    projected = leaf(2, 19, 3, 4, 24)
    angles = (torch.arange(19.0)[:, None] / 100**torch.linspace(0, 1, 12)).to(DEVICE)
    cosine, sine = angles.cos(), angles.sin()
    first, second = projected[:, :, 1].chunk(2, -1)
    theirs = torch.cat([first * cosine[:, None] - second * sine[:, None],
                        second * cosine[:, None] + first * sine[:, None]], -1)
    assert_same_with_gradients(differentiable("rotary")(projected[:, :, 1], cosine, sine), theirs,
                               projected)


@pytest.mark.parametrize("dtype, tolerance", [(torch.float32, 1e-5), (torch.bfloat16, 2e-2)])
def test_swiglu_of_two_halves(dtype, tolerance):
    projected = leaf(33, 2 * 70, dtype=dtype)
    gate, up = projected.chunk(2, 1)
    assert_same_with_gradients(differentiable("swiglu")(*projected.chunk(2, 1)),
                               functional.silu(gate) * up, projected, tolerance=tolerance)


@pytest.mark.parametrize("p", [0, 0.3, 1])
def test_dropout(p):
    dropout, x = differentiable("dropout"), leaf(100_000)
    ours = dropout(x, p, 2**64 - 1, 7)
    is_kept = ours != 0
    assert is_kept.float().mean().item() == pytest.approx(1 - p, abs=0.005)
    scale = functional.dropout(torch.ones_like(x), p).max()
    assert_same_with_gradients(ours, x * is_kept * scale, x)
    agreement = (is_kept == (dropout(x, p, 2**64 - 1, 8) != 0)).float().mean().item()
    assert agreement == pytest.approx(p * p + (1 - p) * (1 - p), abs=0.01)


def test_cross_entropy_with_ignored_rows_and_masked_classes():
    logits, label = leaf(77, 1003), torch.randint(1000, (77,), device=DEVICE)
    label[::5] = -100
    mask = torch.where(torch.arange(1003, device=DEVICE) < 1000, 500, -torch.inf)
    loss, _, counted = differentiable("cross_entropy")(logits + mask, label)
    assert counted == 61
    assert_same_with_gradients(loss, functional.cross_entropy(logits + mask, label), logits)


def test_adamw():
    theirs = leaf(5000)
    ours, mean, square = theirs.detach().clone(), *torch.zeros(2, 5000, device=DEVICE)
    optimiser = torch.optim.AdamW([theirs], 0.01, (0.9, 0.999), 1e-8, 0.1)
    for step in range(1, 20):
        theirs.grad = torch.randn_like(theirs)
        optimiser.step()
        paracc.load(SAMPLES / "adamw.parac").adamw(ours, theirs.grad, mean, square, step, 0.01,
                                                   0.9, 0.999, 1e-8, 0.1)
    assert_close(ours, theirs.detach())
    assert_close(square, optimiser.state[theirs]["exp_avg_sq"])


def test_a_network_follows_the_same_loss_curve_with_our_batch_norm():
    sample = runpy.run_path(str(SAMPLES / "train.py"))
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        theirs, their_accuracy = sample["train"](torch.nn.BatchNorm2d, 60, DEVICE)
        ours, our_accuracy = sample["train"](sample["BatchNorm"], 60, DEVICE)
    assert ours == pytest.approx(theirs, rel=5e-3)
    assert ours[-1] < ours[0] / 2
    assert our_accuracy == pytest.approx(their_accuracy, abs=0.01) and our_accuracy > 0.8


def test_batch_norm_with_its_running_statistics_passes_opcheck():
    ops = paracc.load(SAMPLES.parent / "batchnorm" / "batchnorm.parac")
    paired = ops.batchnorm_forward.with_backward(ops.batchnorm_backward)
    arguments = (leaf(4, 3, 5, 6), leaf(3), leaf(3), *torch.rand(2, 3, device=DEVICE), 0.1, 1e-5)
    assert set(torch.library.opcheck(paired.operator, arguments).values()) == {"SUCCESS"}
