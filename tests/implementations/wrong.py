"""Deliberately wrong implementations: onnx with one mistake each. `wrong:adapter_NAME` is one."""

import os
import sys
from types import SimpleNamespace

import ml_dtypes
import numpy as np
from onnx import TensorProto, helper, numpy_helper


def write(array, name):
    return numpy_helper.from_array(array, name).SerializeToString()


def read(message):
    return numpy_helper.to_array(TensorProto.FromString(message))


def writing(spoil):
    return lambda array, name: write(spoil(array), name)


def reading(spoil):
    return lambda message: spoil(read(message))


def with_raw(make):
    def from_array(array, name):
        tensor = numpy_helper.from_array(array, name)
        tensor.raw_data = make(array, tensor.raw_data)
        return tensor.SerializeToString()

    return from_array


def with_entries(make):
    def make_tensor(name, data_type, dims, values):
        tensor = helper.make_tensor(name, data_type, dims, values)
        tensor.int32_data[:] = make(values, list(tensor.int32_data))
        return tensor.SerializeToString()

    return make_tensor


def casting(spoil):
    return lambda array, data_type: spoil(array, helper.tensor_dtype_to_np_dtype(data_type))


def swap(width):
    def swapped(raw):
        whole = len(raw) % width == 0
        return np.frombuffer(raw, "u1").reshape(-1, width)[:, ::-1].tobytes() if whole else raw

    return swapped


def shared(scramble):
    """A writer and a reader with the same mistake, so that each undoes the other."""
    from_array = with_raw(lambda array, raw: scramble(raw))

    def to_array(message):
        tensor = TensorProto.FromString(message)
        tensor.raw_data = scramble(tensor.raw_data)
        return numpy_helper.to_array(tensor)

    return {
        "from_array": from_array,
        "to_array.raw": to_array,
        "round_trip": lambda array: to_array(from_array(array, "")),
    }


def swap_in_place(array, name):
    message = write(array, name)
    if array.flags.writeable:
        array.byteswap(inplace=True)
    return message


def swap_the_message(message):
    tensor = TensorProto.FromString(message)
    if tensor.raw_data:
        tensor.raw_data = swap(4)(tensor.raw_data)
    return {"message": tensor.SerializeToString(), "second": numpy_helper.to_array(tensor)}


def both_fields(array, name):
    return write(array, name) + TensorProto(float_data=[1]).SerializeToString()


def pad_with_zeros(message):
    tensor = TensorProto.FromString(message)
    tensor.raw_data = tensor.raw_data.ljust(int(np.prod(tensor.dims)), b"\0")
    return numpy_helper.to_array(tensor)


def refuse_scalars(array, name):
    return write(array, name) if len(array) >= 0 else None


def smear(array, raw):
    values = [*array.astype(np.int8).ravel().tolist(), 0]
    return bytes((values[i] | values[i + 1] << 4) & 0xFF for i in range(0, array.size, 2))


def quiet(array):
    return np.where(np.isnan(array), array.dtype.type("nan"), array)


def ties_away(array, dtype):
    return numpy_helper.saturate_cast(
        np.nextafter(array.astype("f8"), np.copysign(np.inf, array)), dtype
    )


def chop(array, dtype):
    return (array.astype("f4").view("u4") >> 16).astype("u2").view(dtype)


def keep_negative_zero(array, dtype):
    bits = numpy_helper.saturate_cast(array, dtype).view("u1")
    return np.where((bits == 0) & np.signbit(array), np.uint8(0x80), bits).view(dtype)


def each(spoil):
    return lambda array: np.array(
        [spoil(item) for item in array.ravel().tolist()], array.dtype
    ).reshape(array.shape)


def nibbles(raw):
    return bytes(byte >> 4 | byte << 4 & 0xFF for byte in raw)


def halves(raw):
    return swap(4)(swap(8)(raw))


def bits_as_values(message):
    array = read(message)
    return array.view("u2").astype(array.dtype)


def round_first(array, **options):
    return numpy_helper.to_float8e8m0(array, **options)


def to_array_only(function):
    return {"to_array.raw": function}


# By name: the pattern that must be named, the type, and the operations.
MISTAKES = {
    "big_endian": ("byte-swap", "FLOAT", shared(swap(4))),
    "nibbles": ("bit-order", "UINT4", shared(nibbles)),
    "parts": ("complex-parts", "COMPLEX64", shared(halves)),
    "halves": ("halves", "INT64", shared(halves)),
    "width_2": ("swap-2", "INT32", shared(swap(2))),
    "width_4": ("swap-4", "BFLOAT16", shared(swap(4))),
    "width_8": ("swap-8", "COMPLEX64", shared(swap(8))),
    "width_16": ("swap-16", "COMPLEX128", shared(swap(16))),
    "memory_order": (
        "array-order",
        "INT16",
        {
            "make_tensor.raw_array": lambda name, data_type, dims, values: helper.make_tensor(
                name, data_type, dims, values.tobytes(), True
            ).SerializeToString()
        },
    ),
    "fortran_writer": (
        "column-major",
        "INT32",
        {"from_array": with_raw(lambda a, _: a.astype("<i4").tobytes("F"))},
    ),
    "fortran_reader": (
        "column-major",
        "INT32",
        to_array_only(reading(lambda a: a.ravel().reshape(a.shape, order="F"))),
    ),
    "whole_groups": (
        "padding",
        "FLOAT6E2M3",
        {"from_array": with_raw(lambda _, raw: raw + bytes(-len(raw) % 3))},
    ),
    "dirty_padding": (
        "padding",
        "FLOAT6E2M3",
        {
            "from_array": with_raw(
                lambda a, raw: raw[:-1] + bytes([raw[-1] | 0x80]) if a.size % 4 else raw
            )
        },
    ),
    "no_packing": ("unpacked", "UINT2", {"from_array": with_raw(lambda a, _: a.tobytes())}),
    "floor": ("truncated", "UINT4", {"from_array": with_raw(lambda a, raw: raw[: a.size // 2])}),
    "smear": ("sign-extension", "INT4", {"from_array": with_raw(smear)}),
    "signed_entries": (
        "sign-extension",
        "FLOAT16",
        {"make_tensor.typed": with_entries(lambda _, old: [n - (n >> 15 << 16) for n in old])},
    ),
    "quiet": ("nan-payload", "FLOAT", to_array_only(reading(quiet))),
    "add_zero": ("zero-sign", "DOUBLE", to_array_only(reading(lambda a: np.where(a == 0, 0.0, a)))),
    "values_written": (
        "value-cast",
        "FLOAT8E4M3FN",
        {
            "make_tensor.typed": with_entries(
                lambda values, _: [int(v) if v == v else 0 for v in values]
            )
        },
    ),
    "values_read": ("value-cast", "FLOAT16", {"to_array.typed": bits_as_values}),
    "doubles": (
        "through-double",
        "INT64",
        to_array_only(reading(lambda a: a.astype("f8").astype("i8"))),
    ),
    "printf": (
        "digits-lost",
        "DOUBLE",
        {"to_array.typed": reading(each(lambda v: float(f"{v:g}")))},
    ),
    "c_strings": (
        "nul-cut",
        "STRING",
        {"to_array.typed": reading(each(lambda s: s.partition("\0")[0]))},
    ),
    "str_of_bytes": (
        "repr",
        "STRING",
        {"to_array.typed": reading(each(lambda s: str(s.encode())))},
    ),
    "no_terminator": ("run-on", "STRING", {"to_array.typed": reading(each(lambda s: s + "x"))}),
    "via_float32": (
        "double-rounding",
        "FLOAT8E4M3FN",
        {"cast.saturate": casting(lambda a, t: numpy_helper.saturate_cast(a.astype("f4"), t))},
    ),
    "chop": ("toward-zero", "BFLOAT16", {"cast.saturate": casting(chop)}),
    "ties_away": ("ties-away", "FLOAT8E5M2", {"cast.saturate": casting(ties_away)}),
    "minus_zero": (
        "negative-zero-nan",
        "FLOAT8E4M3FNUZ",
        {"cast.saturate": casting(keep_negative_zero)},
    ),
    "no_clamp": ("not-saturated", "FLOAT8E4M3FN", {"cast.saturate": casting(np.ndarray.astype)}),
    "in_place": ("changed-input", "INT32", {"from_array": swap_in_place}),
    "message_in_place": ("changed-input", "INT32", {"to_array.twice": swap_the_message}),
    "flatten": ("shape", "INT8", {"from_array": writing(np.ravel)}),
    "widen": (
        "type",
        "BFLOAT16",
        to_array_only(reading(lambda a: a.view(ml_dtypes.bfloat16).astype("f4"))),
    ),
    "anonymous": ("name", "INT8", {"from_array": lambda array, name: write(array, "")}),
    "both_fields": ("field", "FLOAT", {"from_array": both_fields}),
    "wrong_table": ("value", "FLOAT", {"type_map": lambda data_type: {"dtype": "float64"}}),
    "not_protobuf": ("garbled", "FLOAT", {"from_array": lambda array, name: b"\xff"}),
    "lenient": ("accepted", "UINT8", to_array_only(pad_with_zeros)),
    "no_scalars": ("refused", "INT8", {"from_array": refuse_scalars}),
    "abort": (
        "crashed",
        "INT8",
        {"from_array": lambda array, name: write(array, name) if array.ndim != 5 else os.abort()},
    ),
    "zeros": ("zeros", "FLOAT16", {"from_array": writing(np.zeros_like)}),
    "rounds_first": ("rounded-first", "FLOAT8E8M0", {"cast.e8m0": round_first}),
    "noise": ("unexplained", "INT32", to_array_only(reading(lambda a: a + 1))),
}
# Right on little-endian hosts.
BIG_ENDIAN_MISTAKES = {
    "host_order": ("host-order", "FLOAT", {"from_array": with_raw(lambda a, _: a.tobytes())}),
}


def only_generated(array, name):
    """No golden matrix has more than 3 rows, so Hypothesis alone can find this."""
    return write(
        array.T.reshape(array.shape) if array.ndim == 2 and array.shape[0] > 3 else array, name
    )


def noisy(array, name):
    print("from Python")
    os.write(1, b"from C\n")
    print("a warning", file=sys.stderr)
    return write(array, name)


def on_scalar(action):
    def from_array(array, name):
        if array.shape == ():
            print("last words", file=sys.stderr, flush=True)
            action()
        return write(array, name)

    return {"from_array": from_array}


def hang():
    with open("worker.pid", "w") as file:
        file.write(str(os.getpid()))
    sum(range(10**18))  # in C, where Python's signal handlers do not run


OTHERS = {
    "only_generated": (None, "INT32", {"from_array": only_generated}),
    "noisy": (None, "INT8", {"from_array": noisy}),
    "killed": (None, "INT8", on_scalar(lambda: os.kill(os.getpid(), 9))),
    "segfault": (None, "INT8", on_scalar(lambda: __import__("ctypes").string_at(0))),
    "exits": (None, "INT8", on_scalar(lambda: sys.exit(3))),
    "hangs": (None, "INT8", on_scalar(hang)),
    "always_aborts": (None, "INT8", {"from_array": lambda array, name: os.abort()}),
    "future_type": (None, "INT8 FLOAT3E1M1", {"from_array": write}),
    "no_types": (None, "", {"from_array": write}),
    "typo": (None, "INT8", {"fromarray": write}),
}
ADAPTERS = {
    name: SimpleNamespace(name=name, version="1", types=types.split(), operations=operations)
    for name, (_, types, operations) in (MISTAKES | BIG_ENDIAN_MISTAKES | OTHERS).items()
}
ADAPTERS["broken_bridge"] = SimpleNamespace(
    **vars(ADAPTERS["noisy"]), dtypes={"INT32": np.dtype("i4").newbyteorder()}
)
globals().update({f"adapter_{name}": adapter for name, adapter in ADAPTERS.items()})
