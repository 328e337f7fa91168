"""SIMD operations for the kernels, built on LLVM's portable vector types so that no instruction set is assumed.

A lane is one element of a vector. The vector width and the order of additions are the same on every machine, so a seed
gives the same result everywhere. Indices are flat offsets into C-contiguous arrays, and are not bounds-checked.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8  # Lanes in a vector of float32 or int32 values
BYTE_WIDTH = 64  # Bytes that `bytes_equal` compares at once

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(_INT, WIDTH)
_ZEROS = ir.Constant(_FLOATS, [0.0] * WIDTH)


class Lanes(types.Type):
    """This is numba's type for a vector of float32 values, whose width is `WIDTH` or a multiple of it.

    `+`, `*` and `/` work lane by lane, and also accept a scalar on the right.
    """

    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes({width})")
        self.width, self.vector = width, ir.VectorType(ir.FloatType(), width)


LANES = Lanes(WIDTH)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def padded(count: int) -> int:
    """Return `count` rounded up to a multiple of `WIDTH`."""
    return -(-count // WIDTH) * WIDTH


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    """Emit a pointer, of type `vector`, to the array `arguments[0]` at the index `arguments[1]`."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _repeat(builder: Any, value: Any, count: int = WIDTH) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, count), None), value, _INT(0))
    return _shuffle(builder, single, single, [0] * count)


def _is_lane(builder: Any, lane: Any) -> Any:
    return builder.icmp_signed("==", ir.Constant(_INTS, list(range(WIDTH))), _repeat(builder, lane))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Return `WIDTH` values of a float32 or int32 array, starting at `index`, as a float32 vector."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = {types.float32: _FLOATS, types.int32: _INTS}[array.dtype]
        values = builder.load(_address(context, builder, signature, arguments, vector), align=4)
        return values if vector is _FLOATS else builder.sitofp(values, _FLOATS)

    return LANES(array, types.intp), build


@intrinsic
def load_row(typing: Any, array: Any, row: Any, vectors: Any) -> Any:
    """Return a whole row of a float32 matrix as one vector. The matrix must have `WIDTH * len(vectors)` columns."""
    lanes = Lanes(WIDTH * len(vectors))

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index = builder.mul(arguments[1], arguments[1].type(lanes.width))
        return builder.load(_address(context, builder, signature, (arguments[0], index), lanes.vector), align=4)

    return lanes(array, types.intp, vectors), build


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write a vector into a float32 array, starting at `index`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, lanes.vector), align=4)

    return types.none(array, types.intp, lanes), build


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """Return a vector with `value` in every lane."""
    return LANES(types.float32), lambda context, builder, signature, arguments: _repeat(builder, arguments[0])


@intrinsic
def without(typing: Any, lanes: Any, lane: Any) -> Any:
    """Return the vector with lane number `lane` set to zero. If `lane` is out of range, nothing changes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(_is_lane(builder, arguments[1]), _ZEROS, arguments[0])

    return LANES(LANES, types.int32), build


@intrinsic
def load_less_one(typing: Any, array: Any, index: Any, lane: Any) -> Any:
    """Load from an int32 array as `load` does, and subtract 1 from lane number `lane` if that is in range."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_address(context, builder, signature, arguments, _INTS), align=4)
        return builder.sitofp(builder.add(values, builder.sext(_is_lane(builder, arguments[2]), _INTS)), _FLOATS)

    return LANES(array, types.intp, types.int32), build


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Hint to the processor that `array[index]` will soon be read. The index may be out of bounds."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])

    return types.none(array, types.intp), build


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    """Return the lane-by-lane maximum of two vectors."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return first(first, first), build


@intrinsic
def clipped(typing: Any, lanes: Any, limit: Any) -> Any:
    """Return the vector with each value brought within `-limit` and `limit`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, high = arguments[0], _repeat(builder, arguments[1], lanes.width)
        for comparison, bound in (("<", high), (">", builder.fneg(high))):
            values = builder.select(builder.fcmp_ordered(comparison, values, bound), values, bound)
        return values

    return lanes(lanes, types.float32), build


@intrinsic
def floored(typing: Any, lanes: Any, floor: Any) -> Any:
    """Return the vector with each positive value raised to at least `floor`. Zeros stay zero."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, floors = arguments[0], _repeat(builder, arguments[1], lanes.width)
        is_low = builder.and_(
            builder.fcmp_ordered(">", values, lanes.vector(None)), builder.fcmp_ordered("<", values, floors)
        )
        return builder.select(is_low, floors, values)

    return lanes(lanes, types.float32), build


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """Return the sum of a vector's lanes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = (list(range(at, at + WIDTH)) for at in range(0, lanes.width, WIDTH))
        values = reduce(builder.fadd, [_shuffle(builder, arguments[0], arguments[0], part) for part in parts])
        for half in (4, 2, 1):
            low, high = (_shuffle(builder, values, values, list(range(at, at + half))) for at in (0, half))
            values = builder.fadd(low, high)
        return builder.extract_element(values, _INT(0))

    return types.float32(lanes), build


@intrinsic
def running_total(typing: Any, lanes: Any) -> Any:
    """Return the cumulative sum of a vector's lanes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, zero = arguments[0], WIDTH
        # Each half is summed by itself first, because moving values between halves is slow.
        for order in ([zero, 0, 1, 2, zero, 4, 5, 6], [zero, zero, 0, 1, zero, zero, 4, 5], [zero] * 4 + [3] * 4):
            values = builder.fadd(values, _shuffle(builder, values, _ZEROS, order))
        return values

    return LANES(LANES), build


@intrinsic
def spread_last(typing: Any, lanes: Any) -> Any:
    """Return a vector with the last lane's value in every lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], arguments[0], [WIDTH - 1] * WIDTH)

    return LANES(LANES), build


@intrinsic
def count_at_most(typing: Any, lanes: Any, limit: Any) -> Any:
    """Return the number of lanes whose value is at most that of the same lane of `limit`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        below = builder.fcmp_ordered("<=", *arguments)
        return builder.zext(builder.ctpop(builder.bitcast(below, ir.IntType(WIDTH))), ir.IntType(64))

    return types.int64(LANES, LANES), build


@intrinsic
def bytes_equal(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Return a mask of `BYTE_WIDTH` bits, in which bit `n` is set if `array[index + n]` equals `value`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), BYTE_WIDTH)
        values = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        equal = builder.icmp_unsigned("==", values, _repeat(builder, arguments[2], BYTE_WIDTH))
        return builder.bitcast(equal, ir.IntType(BYTE_WIDTH))

    return types.int64(array, types.intp, types.uint8), build


@intrinsic
def eight_bytes(typing: Any, array: Any, index: Any) -> Any:
    """Return the eight bytes starting at `index` as one little-endian integer."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, ir.IntType(64)), align=1)

    return types.uint64(array, types.intp), build


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """Return the position of the lowest set bit."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Overload an arithmetic operator for `Lanes` with the LLVM instruction of the given name."""

    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            second = arguments[1] if right == left else _repeat(builder, arguments[1], left.width)
            return getattr(builder, instruction)(arguments[0], second)

        return left(left, left if right == left else types.float32), build

    overload(symbol, strict=False)(
        lambda left, right: (lambda left, right: apply(left, right)) if isinstance(left, Lanes) else None
    )


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
