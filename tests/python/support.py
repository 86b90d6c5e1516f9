"""What all tests of the extensions share."""

import contextlib
import sys
import unittest


class Case(unittest.TestCase):
    @contextlib.contextmanager
    def refused(self, kind, *words):
        """The block raises exactly this class, with a message of gantry's that has the words."""
        with self.assertRaises(kind) as caught:
            yield caught
        self.assertIs(type(caught.exception), kind)
        message = str(caught.exception)
        self.assertTrue(message.startswith("gantry: "), message)
        self.assertNotIn(".hpp", message)
        for expected in words:
            self.assertIn(expected, message)


def main_on_gpu(has_gpu):
    if not has_gpu:
        print("skipped: no GPU")
        sys.exit(77)
    unittest.main(verbosity=2)
