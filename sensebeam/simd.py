"""Vectors of a fixed size for kernels, which LLVM keeps in the SIMD registers of any processor.

    layer = zeros(UNITS, np.float32)
    layer += weight * load(table, row, UNITS)
    score = dot(maximum(layer, 0), load(outputs, output, UNITS))

A size must be a constant. Vectors take +, - and * with each other and with numbers. The result is
float32 if either side has floats, else of the wider vector's type. Nothing checks bounds.

numba's own loops run several times slower on rows as short as ours, and are slow to compile.
This file only writes LLVM's instructions; numba's guide to its extension API explains how.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

AHEAD = 8  # how many turns early a loop should prefetch what it reads from a large table
_LINE_BYTES = 64
_INDEX = ir.IntType(32)
_FUSED = ("contract",)  # lets a product and a sum be one instruction
_primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic(prefer_literal=True)


class _Vector(types.Type):
    def __init__(self, dtype: Any, size: int) -> None:
        self.dtype, self.size = dtype, size
        super().__init__(f"Vector({dtype}, {size})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    """In pieces whose sizes are powers of two, since LLVM takes any other apart lane by lane."""

    def __init__(self, manager: Any, kind: _Vector) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        sizes = [1 << bit for bit in reversed(range(16)) if kind.size >> bit & 1]
        pieces = [ir.VectorType(element, size) for size in sizes]
        super().__init__(manager, kind, ir.LiteralStructType(pieces))


def _has_floats(kind: Any) -> bool:
    return isinstance(kind.dtype if isinstance(kind, _Vector) else kind, types.Float)


def _common_type(*kinds: Any) -> _Vector | None:
    vectors = [kind for kind in kinds if isinstance(kind, _Vector)]
    if len({vector.size for vector in vectors}) != 1:
        return None
    if any(map(_has_floats, kinds)):
        return _Vector(types.float32, vectors[0].size)
    return max(vectors, key=lambda vector: vector.dtype.bitwidth)


def _lanes(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(lanes))(lanes))


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    element = "f32" if vector.type.element == ir.FloatType() else vector.type.element
    name = f"llvm.{name}.v{vector.type.count}{element}"
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), [vector])


def _pieces(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> list[Any]:
    """Of the value as another type. A number fills every lane; floats are rounded to nearest."""

    def piece(at: int, result: Any) -> Any:
        if not isinstance(given, _Vector):
            number = context.cast(builder, value, given, wanted.dtype)
            first = builder.insert_element(result(ir.Undefined), number, _INDEX(0))
            return _lanes(builder, first, [0] * result.count)
        own = builder.extract_value(value, at)
        if given == wanted:
            return own
        if _has_floats(wanted):
            return builder.sitofp(own, result)
        if _has_floats(given):
            return builder.fptosi(_call(builder, "rint", own.type, own), result)
        resize = builder.sext if wanted.dtype.bitwidth > given.dtype.bitwidth else builder.trunc
        return resize(own, result)

    return [piece(*each) for each in enumerate(context.get_value_type(wanted).elements)]


def _pairs(context: Any, builder: Any, signature: Any, arguments: Any, wanted: _Vector) -> Any:
    """Of the two arguments' pieces."""
    typed = zip(arguments, signature.args, strict=True)
    return zip(*(_pieces(context, builder, *each, wanted) for each in typed), strict=True)


def _pointers(builder: Any, address: Any, kinds: Iterable[Any]) -> Iterator[Any]:
    """To pieces that follow each other in memory."""
    for kind in kinds:
        address = builder.bitcast(address, kind.as_pointer())
        yield address
        address = builder.gep(address, [_INDEX(1)])


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of the first argument's element or row that the second, a number or a tuple, indexes."""
    (array, index), (array_type, index_type) = arguments[:2], signature.args[:2]
    table = context.make_array(array_type)(context, builder, array)
    indices = [(index, index_type)]
    if isinstance(index_type, types.BaseTuple):
        kinds: list[Any] = list(signature.args[1])
        indices = [(builder.extract_value(index, at), kind) for at, kind in enumerate(kinds)]
    offset = context.get_constant(types.intp, 0)
    for axis, (value, kind) in enumerate(indices):
        stride = builder.extract_value(table.strides, axis)
        offset = builder.add(
            offset, builder.mul(context.cast(builder, value, kind, types.intp), stride)
        )
    return builder.gep(builder.bitcast(table.data, ir.IntType(8).as_pointer()), [offset])


@_primitive
def load(typing: Any, table: Any, index: Any, size: Any) -> Any:
    """The `size` values of a C-contiguous table from `table[index]` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds = context.get_value_type(signature.return_type).elements
        pointers = _pointers(builder, _address(context, builder, signature, arguments), kinds)
        return cgutils.make_anonymous_struct(builder, [builder.load(p, align=1) for p in pointers])

    if table.layout == "C" and isinstance(size, types.IntegerLiteral):
        return _Vector(table.dtype, size.literal_value)(table, index, size), generate


@_primitive
def store(typing: Any, table: Any, index: Any, vector: Any) -> Any:
    """Writes the vector from `table[index]` on. Its values must fit the table's type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pieces = _pieces(context, builder, arguments[2], vector, _Vector(table.dtype, vector.size))
        address = _address(context, builder, signature, arguments)
        pointers = _pointers(builder, address, [piece.type for piece in pieces])
        for piece, pointer in zip(pieces, pointers, strict=True):
            builder.store(piece, pointer, align=1)

    if table.layout == "C" and table.mutable:
        return types.void(table, index, vector), generate


@_primitive
def prefetch(typing: Any, table: Any, index: Any, size: Any) -> Any:
    """Asks early for what `load` will read. It changes no result, even outside the table."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = _address(context, builder, signature, arguments)
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INDEX, _INDEX, _INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        for_reading, into_every_cache, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
        length = size.literal_value * context.get_abi_sizeof(context.get_data_type(table.dtype))
        for offset in range(0, length, _LINE_BYTES):
            line = builder.gep(start, [_INDEX(offset)])
            builder.call(function, [line, for_reading, into_every_cache, as_data])

    if isinstance(size, types.IntegerLiteral):
        return types.void(table, index, size), generate


@_primitive
def zeros(typing: Any, size: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_value_type(signature.return_type)(None)

    if isinstance(size, types.IntegerLiteral):
        return _Vector(dtype.dtype, size.literal_value)(size, dtype), generate


@_primitive
def dot(typing: Any, first: Any, second: Any) -> Any:
    """Of floats a float32, added in a fixed order; of whole numbers an int32."""
    floats = _has_floats(first) or _has_floats(second)
    wide = _Vector(types.float32 if floats else types.int32, first.size)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = _pairs(context, builder, signature, arguments, wide)
        if not floats:
            sums = (_call(builder, "vector.reduce.add", _INDEX, builder.mul(*p)) for p in pairs)
            return reduce(builder.add, sums)
        total, *rest = (builder.fmul(*pair, flags=_FUSED) for pair in pairs)
        for terms in rest:
            total = builder.fadd(_folded(builder, total, terms.type.count), terms, flags=_FUSED)
        return builder.extract_element(_folded(builder, total, 1), _INDEX(0))

    if first.size == second.size:
        return wide.dtype(first, second), generate


def _folded(builder: Any, terms: Any, size: int) -> Any:
    """Adds the upper half of the lanes to the lower, until `size` are left."""
    while (half := terms.type.count // 2) >= size:
        lower, upper = (_lanes(builder, terms, [*range(at, at + half)]) for at in (0, half))
        terms = builder.fadd(lower, upper, flags=_FUSED)
    return terms


def _lane_by_lane(function: Any, of_integers: Any, of_floats: Any) -> None:
    """Lets kernels call `function` on vectors. The other two write its instructions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        write = of_floats if _has_floats(signature.return_type) else of_integers
        pairs = _pairs(context, builder, signature, arguments, signature.return_type)
        return cgutils.make_anonymous_struct(builder, [write(builder, *pair) for pair in pairs])

    type_callable(function)(lambda context: lambda left, right: _common_type(left, right))
    for kinds in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(function, *kinds)(generate)


def _arithmetic(name: str) -> None:
    for function in (getattr(operator, name), getattr(operator, f"i{name}")):
        _lane_by_lane(
            function,
            lambda builder, *pair: getattr(builder, name)(*pair),
            lambda builder, *pair: getattr(builder, f"f{name}")(*pair, flags=_FUSED),
        )


def _extreme(order: str) -> Callable[[Any, Any], Any]:
    def function(left: Any, right: Any) -> Any:
        raise NotImplementedError("Only kernels have vectors.")

    _lane_by_lane(
        function,
        lambda builder, *pair: builder.select(builder.icmp_signed(order, *pair), *pair),
        lambda builder, *pair: builder.select(builder.fcmp_ordered(order, *pair), *pair),
    )
    return function


for _name in ("add", "sub", "mul"):
    _arithmetic(_name)
maximum, minimum = _extreme(">"), _extreme("<")
