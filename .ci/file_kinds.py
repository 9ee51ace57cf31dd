"""Fails if a function of weft differs between a CUDA file and a host-only file, but has one symbol in both.

Its arguments are the unoptimised assembly of one program, as a CUDA file and then as a host-only file, and the
folder of the headers.
"""

import re
import subprocess
import sys
from pathlib import Path

MARK = re.compile(r"\b(kernel_file|host_only_file)::|\[abi:host_only_file\]")
OURS = re.compile(r"_ZZ*N[KRO]*(4weft|\d+Kokkos)")
LAMBDA = re.compile(r"\{lambda#\d+\}::operator( const)?$")


def outside_brackets(name: str) -> str:
    """Returns a function's name without its parameters and template arguments."""
    while (shorter := re.sub(r"<[^<>()]*>|\([^<>()]*\)", "", name)) != name:
        name = shorter
    return name


class Assembly:
    """The functions of one file that the linker would merge, by their names without the file's kind."""

    def __init__(self, path: str) -> None:
        self.text = Path(path).read_text(errors="replace")
        symbols = sorted(set(re.findall(r"\b_Z\w+", self.text)))
        spelled = subprocess.run(["c++filt"], input="\n".join(symbols), capture_output=True, text=True, check=True)
        self.spelled = dict(zip(symbols, spelled.stdout.splitlines(), strict=True))
        names = {symbol: MARK.sub("", name) for symbol, name in self.spelled.items()}
        self.symbol: dict[str, str] = {}
        self.uses: dict[str, set[str]] = {}
        weak = set(re.findall(r"^\t\.weak\t(\w+)", self.text, re.M))
        for symbol, body in re.findall(r"^(_Z\w+):\n\.LFB(.*?)^\.LFE", self.text, re.M | re.S):
            if symbol in weak and OURS.match(symbol):
                self.symbol[names[symbol]] = symbol
                self.uses[names[symbol]] = {names[used] for used in re.findall(r"\b_Z\w+", body) if OURS.match(used)}
        self.uses = {name: self.through_lambdas(name) for name in self.uses}

    def through_lambdas(self, function: str) -> set[str]:
        """Returns what a function uses, as if its lambdas were inlined. nvcc drops their always_inline."""
        seen: set[str] = set()
        pending = self.uses[function]
        while pending:
            seen |= pending
            pending = {used for name in pending if self.is_lambda(name) for used in self.uses[name]} - seen
        return {name for name in seen if not self.is_lambda(name)}

    def is_lambda(self, name: str) -> bool:
        return name in self.uses and LAMBDA.search(outside_brackets(name)) is not None

    def lines(self) -> set[tuple[Path, int]]:
        """Returns the source lines that have code."""
        files = {n: Path(name).resolve() for n, name in re.findall(r'^\t\.file (\d+) "([^"]+)"$', self.text, re.M)}
        return {(files[n], int(line)) for n, line in re.findall(r"^\t\.loc (\d+) (\d+)", self.text, re.M)}


def differing(cuda: Assembly, host: Assembly) -> set[str]:
    """Returns the functions that call others in the two files, and all their callers."""
    both = cuda.uses.keys() & host.uses.keys()
    found = {name for name in both if cuda.uses[name] != host.uses[name]}
    while more := {name for name in both - found if cuda.uses[name] & found}:
        found |= more
    return found


def unchecked_lines(headers: Path, host: Assembly, functions: set[str]) -> list[str]:
    """Returns the lines outside the namespace that name a differing function in it, and that the program misses."""
    names = {found[1] for name in functions if (found := re.search(r"14host_only_file\d+([a-z_]+)", host.symbol[name]))}
    # A single word may also be the name of a member or a local, unless one of our namespaces qualifies it.
    ours = r"\b(weft|detail|qualified_only|blas|mpi|Kokkos\w*)::"
    spellings = "|".join(rf"(?<![\w.>])(?<!void ){name}" if "_" in name else ours + name for name in names)
    call = re.compile(rf"({spellings})(<[^(]*>)?\(|\bcan_launch<")
    compiled = host.lines()
    missed = []
    for header in sorted(headers.rglob("*.hpp")):
        if header.name == "mistakes.hpp":  # it only declares overloads that cannot be called
            continue
        inside = False
        for number, line in enumerate(header.read_text().splitlines(), 1):
            inside ^= "namespace WEFT_DETAIL_FILE_KIND" in line
            code = re.sub(r'"(\\.|[^"\\])*"', "", line).partition("//")[0]
            if not inside and call.search(code) and (header.resolve(), number) not in compiled:
                missed.append(f"{header}:{number}")
    return missed


def main() -> int:
    cuda, host = Assembly(sys.argv[1]), Assembly(sys.argv[2])
    functions = differing(cuda, host)
    faults = [
        f"needs WEFT_DETAIL_FILE_KIND, or as a member WEFT_DETAIL_PER_FILE_KIND: {name}"
        for name in sorted(functions)
        if cuda.symbol[name] == host.symbol[name]
    ]
    faults += [
        f"{line}: tests/package/file_kinds/main.cpp must use this line; on the host, if it launches a kernel"
        for line in unchecked_lines(Path(sys.argv[3]), host, functions)
    ]
    print("\n".join(faults) or f"{len(functions)} functions differ, and each has two symbols.")
    return 1 if faults else 0


sys.exit(main())
