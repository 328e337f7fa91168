"""Short vectors for kernels, as LLVM's portable vector types: no instruction set is assumed.

The width and the order of additions are the same on every machine, so one seed gives one result everywhere.
Indices are flat offsets into C-contiguous arrays, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8
BYTE_WIDTH = 64

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(_INT, WIDTH)
_ZEROS = ir.Constant(_FLOATS, [0.0] * WIDTH)


class Lanes(types.Type):
    """`WIDTH` float32 values. `+`, `*` and `/` work lane by lane, also with a number on the right."""


LANES = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def padded(count: int) -> int:
    """The next multiple of the width."""
    return -(-count // WIDTH) * WIDTH


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _repeat(builder: Any, value: Any, count: int = WIDTH) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, count), None), value, _INT(0))
    return _shuffle(builder, single, single, [0] * count)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The values from `index` on, of a float32 or int32 array."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = {types.float32: _FLOATS, types.int32: _INTS}[array.dtype]
        values = builder.load(_address(context, builder, signature, arguments, vector), align=4)
        return values if vector is _FLOATS else builder.sitofp(values, _FLOATS)

    return LANES(array, types.intp), build


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, _FLOATS), align=4)

    return types.none(array, types.intp, LANES), build


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One value in every lane."""
    return LANES(types.float32), lambda context, builder, signature, arguments: _repeat(builder, arguments[0])


@intrinsic
def without(typing: Any, lanes: Any, lane: Any) -> Any:
    """Zero in `lane`, if that is one of the lanes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.icmp_signed("==", ir.Constant(_INTS, list(range(WIDTH))), _repeat(builder, arguments[1]))
        return builder.select(chosen, _ZEROS, arguments[0])

    return LANES(LANES, types.int32), build


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return LANES(LANES, LANES), build


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = arguments[0]
        for half in (4, 2, 1):
            low, high = (_shuffle(builder, values, values, list(range(at, at + half))) for at in (0, half))
            values = builder.fadd(low, high)
        return builder.extract_element(values, _INT(0))

    return types.float32(LANES), build


@intrinsic
def running_total(typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, zero = arguments[0], WIDTH
        # Each half is summed by itself first, because moving values between halves is slow.
        for order in ([zero, 0, 1, 2, zero, 4, 5, 6], [zero, zero, 0, 1, zero, zero, 4, 5], [zero] * 4 + [3] * 4):
            values = builder.fadd(values, _shuffle(builder, values, _ZEROS, order))
        return values

    return LANES(LANES), build


@intrinsic
def spread_last(typing: Any, lanes: Any) -> Any:
    """The last lane's value in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], arguments[0], [WIDTH - 1] * WIDTH)

    return LANES(LANES), build


@intrinsic
def count_at_most(typing: Any, lanes: Any, limit: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        below = builder.fcmp_ordered("<=", arguments[0], _repeat(builder, arguments[1]))
        return builder.zext(builder.ctpop(builder.bitcast(below, ir.IntType(WIDTH))), ir.IntType(64))

    return types.int64(LANES, types.float32), build


@intrinsic
def bytes_equal(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """A bit for each of the `BYTE_WIDTH` bytes from `index` on, the lowest first: whether it equals `value`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), BYTE_WIDTH)
        values = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        equal = builder.icmp_unsigned("==", values, _repeat(builder, arguments[2], BYTE_WIDTH))
        return builder.bitcast(equal, ir.IntType(BYTE_WIDTH))

    return types.int64(array, types.intp, types.uint8), build


@intrinsic
def eight_bytes(typing: Any, array: Any, index: Any) -> Any:
    """The bytes from `index` on as one little-endian number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, ir.IntType(64)), align=1)

    return types.uint64(array, types.intp), build


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            second = arguments[1] if right == LANES else _repeat(builder, arguments[1])
            return getattr(builder, instruction)(arguments[0], second)

        return LANES(LANES, LANES if right == LANES else types.float32), build

    overload(symbol, strict=False)(
        lambda left, right: (lambda left, right: apply(left, right)) if left == LANES else None
    )


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
