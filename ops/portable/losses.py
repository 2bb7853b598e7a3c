"""Losses."""

from typing import Any

from optest import Array

from .activations import sigmoid, softplus
from .layers import log_softmax, log_softmax_grad
from .library import Library
from .table import OPS, Op, grad, op


def _reduced(losses: Array, reduction: str, count: Array) -> Array:
    return losses if reduction == "none" else losses.sum() / (count if reduction == "mean" else 1)


def _elementwise(loss: Any, slope: Any) -> Op:
    def forward(xp: Library, x: Array, target: Array, *, reduction: str = "mean", **more: Any) -> Array:
        return _reduced(loss(xp, x, target, **more), reduction, x.size)

    def backward(
        xp: Library, dy: Array, x: Array, target: Array, *, reduction: str = "mean", **more: Any
    ) -> tuple[Array, ...]:
        return dy / (max(x.size, 1) if reduction == "mean" else 1) * slope(xp, x, target, **more), None

    return Op(forward, backward)


def _huber(xp: Library, x: Array, target: Array, delta: float = 1.0) -> Array:
    inner = xp.minimum(xp.abs(x - target), delta)
    return inner * (xp.abs(x - target) - inner / 2)


def _targets(
    xp: Library, x: Array, target: Array, ignore_index: int = -100, label_smoothing: float = 0
) -> tuple[Array, ...]:
    """The probability that each row should give each class, and how many rows count."""
    if target.shape != x.shape[:1]:
        raise ValueError(f"{target.shape} targets do not match {len(x)} rows")
    counts = (target != ignore_index).astype(x.dtype)
    chosen = (xp.arange(x.shape[1]) == target[:, None]).astype(x.dtype)
    return (chosen * (1 - label_smoothing) + label_smoothing / x.shape[1]) * counts[:, None], counts.sum()


@op("nll_loss", indices=(1,))
def nll_loss(xp: Library, x: Array, target: Array, *, reduction: str = "mean", **more: Any) -> Array:
    wanted, count = _targets(xp, x, target, **more)
    return _reduced(-xp.where(wanted == 0, 0, wanted * x).sum(axis=1), reduction, count)


@grad("nll_loss")
def nll_loss_grad(
    xp: Library, dy: Array, x: Array, target: Array, *, reduction: str = "mean", **more: Any
) -> tuple[Array, ...]:
    wanted, count = _targets(xp, x, target, **more)
    return -(dy / count if reduction == "mean" else dy)[..., None] * wanted, None


OPS |= {
    "cross_entropy": Op(
        lambda xp, x, target, **more: nll_loss(xp, log_softmax(xp, x), target, **more),
        lambda xp, dy, x, target, **more: (log_softmax_grad(xp, nll_loss_grad(xp, dy, x, target, **more)[0], x), None),
        indices=(1,),
    ),
    "mse_loss": _elementwise(lambda xp, x, t: (x - t) ** 2, lambda xp, x, t: 2 * (x - t)),
    "l1_loss": _elementwise(lambda xp, x, t: xp.abs(x - t), lambda xp, x, t: xp.sign(x - t)),
    "huber_loss": _elementwise(_huber, lambda xp, x, t, delta=1.0: xp.clip(x - t, -delta, delta)),
    "binary_cross_entropy_with_logits": _elementwise(
        lambda xp, x, t: softplus(xp, x) - x * t, lambda xp, x, t: sigmoid(xp, x) - t
    ),
    "kl_div": _elementwise(lambda xp, x, t: t * (xp.log(xp.where(t > 0, t, 1)) - x), lambda xp, x, t: -t),
}
