"""No kernel hangs, or changes its result, on a device that runs one work-group at a time."""

import json

import numpy as np
from support import CommandTest, preloading


class OneGroupAtATime(CommandTest):
    def setUp(self):
        super().setUp()
        found = json.loads(self.triptych("devices", "--json").stdout)["devices"]
        on_a_cpu = [
            each["id"] for each in found if (each["backend"], each["kind"]) == ("opencl", "cpu")
        ]
        if not on_a_cpu:
            self.skipTest("needs OpenCL on a CPU")
        self.device = on_a_cpu[0]
        self.random = np.random.default_rng(14)

    def results(self, op, values, variant):
        """With the groups in their order, and backwards."""
        np.save(self.folder / "in.npy", values)
        for faults in ["", "backwards"]:
            env = {
                **preloading("faulty-opencl"),
                "OPENCL_FAULTS": faults,
                "POCL_MAX_PTHREAD_COUNT": "1",
                "POCL_CPU_MAX_CU_COUNT": "1",  # its name since PoCL 4
            }
            words = ("--device", self.device, "--variant", variant, "--check")
            self.triptych("run", op, "in.npy", "-o", "out.npy", *words, env=env)
            yield np.load(self.folder / "out.npy")

    def test_a_scan_has_the_same_bits_in_either_order(self):
        # Enough tiles for three levels of the tree in `look-back`, and two in the tuned kernel.
        values = self.random.random(600_001, dtype=np.float32)
        for variant in ["look-back", "gpu-shaped"]:
            forwards, backwards = self.results("scan", values, variant)
            np.testing.assert_allclose(forwards, np.cumsum(values, dtype=np.float64), rtol=1e-6)
            np.testing.assert_array_equal(backwards, forwards)

    def test_a_radix_sort_counts_for_the_groups_that_have_not_run(self):
        keys = self.random.standard_normal(9001).astype(np.float32).round(2)
        for order in self.results("argsort", keys, "gpu-shaped"):
            np.testing.assert_array_equal(order, np.argsort(keys, kind="stable"))
