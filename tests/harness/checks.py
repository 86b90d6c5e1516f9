"""The checks of headers and snippets must find what they look for. CXX names the compiler."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from headers import alone, layering

from docs import snippets


class Layering(unittest.TestCase):
    def breaches(self, header, text):
        others = {"gantry/core/a.hpp": "", "gantry/impl/driver/a.hpp": "", "gantry/extra.hpp": ""}
        return "\n".join(layering.breaches({**others, header: text}))

    def test_breaches(self):
        for header, text, expected in [
            ("gantry/impl/binary/b.hpp", "#include <gantry/impl/driver/a.hpp>", "later layer"),
            ("gantry/impl/binary/b.hpp", '#include "../driver/a.hpp"', "neither CUDA nor"),
            ("launch.hpp", "#include <gantry/extra.hpp>", "later layer"),
            ("gantry/loader/b.hpp", "# include <nlohmann/json.hpp>", "neither CUDA nor"),
            ("gantry/loader/b.hpp", "#include <sstream>", "too slow"),
            ("gantry/signature/b.hpp", "#include <cuda.h>", "only CUDA's types"),
            ("gantry/impl/binary/b.hpp", 'f(\'"\', cudaFree (p), "");', "calls cudaFree"),
            ("gantry/core/b.hpp", "#include <gantry/core/b.hpp>", "include each other"),
        ]:
            with self.subTest(text):
                self.assertIn(expected, self.breaches(header, text))

    def test_sound_headers(self):
        for header, text in [
            (
                "gantry/impl/driver/b.hpp",
                "#include <gantry/core/a.hpp>\n#include <cuda.h>\ncuInit(0);",
            ),
            ("gantry/impl/binary/b.hpp", 'cudaError_t(int); "cuInit(0)"; // cudaFree(p)'),
            ("gantry/extra/b.hpp", "#include <nlohmann/json.hpp>\n#include <mutex>"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.breaches(header, text), "")


class Alone(unittest.TestCase):
    def failures(self, second):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            (root / "a.hpp").write_text("#pragma once\nstruct a {};\n")
            (root / "b.hpp").write_text(second)
            return list(
                alone.failures(root, ["a.hpp", "b.hpp"], [os.environ["CXX"], "-fsyntax-only"])
            )

    def test_sound_header(self):
        self.assertEqual(self.failures("#pragma once\n#include <a.hpp>\nstruct b : a {};\n"), [])

    def test_unsound_headers(self):
        for text in [
            "#pragma once\nstruct b : a {};\n",
            "#pragma once\nstruct b : a {};\n#include <a.hpp>\n",
            "#pragma once\n#if 0\n#include <a.hpp>\n#endif\nstruct b : a {};\n",
            "#include <a.hpp>\nstruct b : a {};\n",
            "#pragma once\n#warning not silent\n",
        ]:
            with self.subTest(text):
                self.assertEqual(len(self.failures(text)), 1)


class Snippets(unittest.TestCase):
    def errors(self, markdown):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.md")
            page.write_bytes(markdown.encode())
            source = snippets.source_of("", [page])
        command = [os.environ["CXX"], "-fsyntax-only", "-xc++", "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True).stderr

    def test_declarations_among_statements(self):
        first = "```cpp\nint f(int a) {\n  return a;\n}\nif (f(1)) {\n  f(2);\n}\n```\n"
        self.assertEqual(self.errors(first + "```sh\nls\n```\n```cpp\nf(3);\n```\n"), "")

    def test_an_error_names_its_line(self):
        self.assertIn("page.md:4:", self.errors("- Item\r\n  ```cpp\r\n\r\n  f();\r\n  ```\r\n"))

    def test_a_block_that_might_be_cpp_is_refused(self):
        for language in ["", "c++", "cuda"]:
            with self.subTest(language), self.assertRaises(SystemExit):
                self.errors(f"```{language}\nf();\n```\n")


if __name__ == "__main__":
    unittest.main()
