"""Tensors by every route: what reaches the kernel, and what is refused."""

import producers as made
import stand_in as ops
from producers import ONE, ROUTES, VERSIONED, StandInCase, WithMethod, WithTable


def images(route=WithTable, **changes):
    arguments = {
        "y": route(2, 14, 14, 8, dtype="float16"),
        "x": route(2, 14, 14, 8, dtype="float16"),
        "gamma": route(8, dtype="float16"),
        "workspace": route(128, dtype="uint8"),
    }
    return arguments | {"n": 2} | ONE | changes


class Conversions(StandInCase):
    def test_whole_addresses_arrive(self):
        for route in ROUTES:
            with self.subTest(route):
                y, x = route(8, strides=[1]), route(8, room=48, byte_offset=16)
                self.assertGreater(y.data, 1 << 32)
                got = self.received("Q Q f i", ops.axpy, y, x, 0.5, 8, **ONE)
                self.assertEqual(got, (y.data, x.data + 16, 0.5, 8))

    def test_memory_that_a_kernel_can_use(self):
        for route in ROUTES:
            for kind in (made.MANAGED, made.CUDA_HOST, made.CPU):
                with self.subTest(route, kind=kind):
                    x = route(8, device_type=kind, pinned=kind != made.MANAGED)
                    self.assertEqual(self.received("Q Q", ops.axpy, x, x, 1, 8, **ONE)[1], x.data)

    def test_empty_tensors_have_no_address(self):
        for route in ROUTES:
            self.assertEqual(
                self.received("Q Q", ops.axpy, route(0), route(0), 1, 0, **ONE), (0, 0)
            )

    def test_an_empty_tensor_on_the_cpu_may_be_pinned_and_so_passes(self):
        for route in ROUTES:
            y, x = route(0, device_type=made.CPU), route(0, device_type=made.CPU, data=0x5000)
            self.assertEqual(self.received("Q Q", ops.axpy, y, x, 1, 0, **ONE), (0, 0))

    def test_none_where_nullable(self):
        self.assertEqual(self.received("Q Q Q", ops.images, **images(gamma=None))[2], 0)

    def test_an_untyped_buffer_takes_any_dtype_and_counts_bytes(self):
        ops.images(**images(workspace=WithTable(4, 4, dtype="float64")))
        short = images(workspace=WithTable(31))
        self.refuses(ValueError, "holds 124 bytes, but n = 2 needs 128", ops.images, **short)

    def test_declared_strides(self):
        y = WithTable(3, 5, strides=[8, 1], room=96)
        self.assertEqual(self.received("Q", ops.pitched, y, 3, 8, **ONE), (y.data,))
        self.refuses(ValueError, "strides (pitch, 1) with pitch = 5", ops.pitched, y, 3, 5, **ONE)

    def test_negative_strides_also_as_cupy_gives_them(self):
        for stride in (-8, (2**64 - 32) // 4):
            y = WithMethod(3, 5, strides=[stride, 1], room=96, byte_offset=64)
            self.assertEqual(self.received("Q", ops.pitched, y, 3, -8, **ONE), (y.data + 64,))

    def test_read_only_inputs(self):
        for route in ROUTES:
            ops.axpy(route(8), route(8, flags=made.READ_ONLY), 1, 8, **ONE)
        self.assertEqual(ops.forget(), len(ROUTES))

    def test_a_tensor_with_gradients_is_detached(self):
        class Parameter(WithMethod):
            requires_grad = True

            def __dlpack__(self, **options):
                raise BufferError("it requires gradients")

            def detach(self):
                return WithMethod(8, data=self.data)

        x = Parameter(8)
        self.assertEqual(self.received("Q Q", ops.axpy, WithTable(8), x, 1, 8, **ONE)[1], x.data)

    def test_more_types_than_are_remembered(self):
        for index in range(40):
            x = type("Another", (ROUTES[index % len(ROUTES)],), {})(8)
            self.assertEqual(self.received("Q", ops.axpy, x, x, 1, 8, **ONE), (x.data,))


class Refusals(StandInCase):
    def refuses_x(self, kind, words, x):
        words = f"gantry: axpy: argument 2 'x' {words}"
        return self.refuses(kind, words, ops.axpy, WithTable(8), x, 1, 8, **ONE)

    def test_what_is_no_tensor(self):
        address = WithTable(8).data
        self.refuses_x(TypeError, "is of type int, but needs a tensor; pass the tensor", address)
        self.refuses_x(TypeError, "is None, but is not optional", None)
        for wrong in ("text", b"12345678", [1.0] * 8, 1.5, WithTable):
            self.refuses_x(TypeError, f"is of type {type(wrong).__name__}, but needs a", wrong)

    def test_wrong_tensors(self):
        for route in ROUTES:
            for kind, words, x in [
                (TypeError, "has dtype float64, but needs float32", route(8, dtype="float64")),
                (TypeError, "has dtype int32, but needs float32", route(8, dtype="int32")),
                (TypeError, "has dtype float32_x4, but needs float32", route(8, lanes=4)),
                (ValueError, "is on the CPU", route(8, device_type=made.CPU, data=0x5000)),
                (ValueError, "is on a device of DLPack type 10", route(8, device_type=made.ROCM)),
                (
                    ValueError,
                    "is on device 1, but the stream is on device 0",
                    route(8, device_id=1),
                ),
                (ValueError, "has shape (9), but needs (n) with n = 8", route(9)),
                (ValueError, "has shape (2, 4), but needs (n)", route(2, 4)),
                (ValueError, "has shape (), but needs (n)", route()),
                (ValueError, "has 9 axes", route(*[1] * 8, 8)),
                (ValueError, "has shape (8) and strides (2)", route(8, strides=[2], room=64)),
                (ValueError, "has shape (8) and strides (0)", route(8, strides=[0])),
                (ValueError, "has shape (8) but no memory", route(8, data=0, byte_offset=64)),
                (
                    ValueError,
                    "spans 8 elements, but its allocation ends after 4",
                    route(8, room=16),
                ),
                (ValueError, "is 0x500000000, which is not GPU", route(8, data=0x500000000)),
            ]:
                with self.subTest(route, words=words):
                    self.refuses_x(kind, words, x)

    def test_channels_first_shows_both_shapes(self):
        words = "'x' has shape (2, 8, 14, 14), but needs (n, 14, 14, 8) with n = 2"
        x = WithTable(2, 8, 14, 14, dtype="float16")
        self.refuses(ValueError, words, ops.images, **images(x=x))
        x = WithTable(2, 14, 14, 8, dtype="float16", strides=[1568, 14, 1, 196])
        self.refuses(ValueError, "needs dense strides (1568, 112, 8, 1)", ops.images, **images(x=x))

    def test_each_tensor_of_one_allocation_has_its_own_end(self):
        y = WithTable(8, room=64)
        ops.axpy(y, WithTable(8, data=y.data + 32), 1, 8, **ONE)
        for offset, words in ((36, "allocation ends after 7"), (64, "not GPU memory")):
            self.refuses(
                ValueError, words, ops.axpy, y, WithTable(8, data=y.data + offset), 1, 8, **ONE
            )

    def test_alignment(self):
        y = WithTable(2, 14, 14, 8, dtype="float16", room=8192, byte_offset=2)
        self.refuses(ValueError, "16 bytes; the remainder is 2", ops.images, **images(y=y))

    def test_dtypes_of_one_size(self):
        gamma = WithTable(8, dtype="bfloat16")
        self.refuses(TypeError, "bfloat16, but needs float16", ops.images, **images(gamma=gamma))
        self.refuses(TypeError, "whole bytes", ops.stream_of, WithTable(8, dtype="float4"), None)

    def test_an_empty_tensor_is_not_none(self):
        gamma = WithTable(0, dtype="float16")
        self.refuses(ValueError, "has shape (0), but needs (8)", ops.images, **images(gamma=gamma))

    def test_flags_and_versions(self):
        for route in VERSIONED:
            for kind, words, y in [
                (ValueError, "'y' is read-only", route(8, flags=made.READ_ONLY)),
                (ValueError, "'y' was exported as a copy", route(8, flags=made.COPIED)),
                (TypeError, "'y' has padded elements", route(8, flags=made.PADDED)),
                (ValueError, "'y' is a tensor of DLPack 2.0", route(8, major=2)),
            ]:
                with self.subTest(route, words=words):
                    self.refuses(kind, words, ops.axpy, y, route(8), 1, 8, **ONE)
        self.refuses_x(ValueError, "can only be exported as a", WithMethod(8, flags=made.COPIED))

    def test_a_jax_array_is_read_only_without_saying_so(self):
        x = type("Array", (made.WithOldMethod,), {"__module__": "jaxlib._jax"})(8)
        ops.axpy(WithTable(8), x, 1, 8, **ONE)
        self.refuses(ValueError, "'y' is read-only", ops.axpy, x, x, 1, 8, **ONE)

    def test_a_view_of_freed_storage_is_refused_even_under_capture(self):
        words = "'x' has shape (8) but no memory; its storage may have been freed"
        for route in ROUTES:
            for stream in (None, made.Stream(capturing=True)):
                y, x = route(8), route(8, data=16)
                self.refuses(ValueError, words, ops.axpy, y, x, 1, 8, **ONE, stream=stream)

    def test_a_failing_producer_is_the_cause(self):
        for route in ROUTES:
            words = "cannot be passed through DLPack: it is sparse"
            raised = self.refuses_x(ValueError, words, route(8, is_broken=True))
            self.assertIsInstance(raised.__cause__, BufferError)

    def test_a_producer_that_gives_no_capsule(self):
        x = WithMethod(8)
        capsule = x.versioned()
        same = type("Same", (), {"__dlpack__": lambda self, **options: capsule})()
        ops.axpy(x, same, 1, 8, **ONE)
        self.refuses_x(TypeError, "has a __dlpack__ that gives no unused DLPack capsule", same)

    def test_an_interrupt_passes_through(self):
        class Interrupted:
            def __dlpack__(self, **options):
                raise KeyboardInterrupt

        with self.assertRaises(KeyboardInterrupt):
            ops.axpy(WithTable(8), Interrupted(), 1, 8, **ONE)
