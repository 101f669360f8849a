#!/usr/bin/env python3
"""An input validator, written by `pansa export` from the problem's description of its input.

It exits with 42 if the input on stdin is valid, and with 43 if it is not. The functions at the end say what is valid.
"""

from __future__ import annotations

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, Union

Number = Union[int, Fraction]  # noqa: UP007 (judges still run Python 3.8)

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,39}")
DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,39})(?:\.([0-9]+))?")


class Invalid(Exception):
    """The input does not fit the description."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Invalid(f"expected {what}")


class Reader:
    """Reads an input strictly. One space separates the words of a line."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.line = -1
        self.words: list[str] = []
        self.position = 0
        self.end_line()

    def end_line(self) -> None:
        require(self.at_line_end() and self.line < len(self.lines), "the end of the line")
        self.line += 1
        text = self.lines[self.line] if self.line < len(self.lines) else ""
        self.words = text.split(" ") if text else []
        self.position = 0

    def at_line_end(self) -> bool:
        return self.position == len(self.words)

    def at_end(self) -> bool:
        return self.line >= len(self.lines) - 1 and self.at_line_end()

    def at(self, text: str) -> bool:
        wanted = text.split(" ")
        return self.words[self.position : self.position + len(wanted)] == wanted

    def word(self) -> str:
        require(not self.at_line_end(), "more on this line")
        self.position += 1
        return self.words[self.position - 1]

    def literal(self, text: str) -> None:
        require(self.at(text), repr(text))
        self.position += text.count(" ") + 1

    def integer(self, name: str, low: Number, high: Number) -> int:
        word = self.word()
        if not (INTEGER.fullmatch(word) and low <= int(word) <= high):
            raise Invalid(f"expected {name}, an integer from {low} to {high}")
        return int(word)

    def decimal(self, name: str, low: Number, high: Number, min_places: int, max_places: int) -> Fraction:
        word = self.word()
        found = DECIMAL.fullmatch(word)
        has_form = found and min_places <= len(found.group(1) or "") <= max_places
        require(has_form and (Fraction(word) != 0 or word[0] != "-"), f"{name}, a decimal")
        require(low <= Fraction(word) <= high, f"{name} from {low} to {high}")
        return Fraction(word)

    def choice(self, name: str, choices: list[str]) -> int:
        word = self.word()
        require(word in choices, f"{name}, one of {choices}")
        return choices.index(word)

    def string(self, name: str, alphabet: str, low: Number, high: Number) -> str:
        rest = self.words[self.position :] if " " in alphabet else self.words[self.position : self.position + 1]
        text = " ".join(rest)
        # An empty string needs no space before it, but at the end of a line it may have one.
        if text or self.position + 1 == len(self.words):
            self.position += len(rest)
        require(set(text) <= set(alphabet) and low <= len(text) <= high, f"{name}, of {low} to {high} allowed letters")
        return text

    def items(self, low: Number, high: Number, on_one_line: bool, is_fixed: bool, sentinel: str) -> Iterator[int]:
        """Counts from 1 as long as items follow, and then reads the sentinel if there is one."""
        count = 0
        while not self.after_last_item(count >= high, on_one_line, is_fixed, sentinel):
            count += 1
            require(count <= high, f"at most {high} items")
            yield count
        require(count >= low, f"at least {low} items")
        if sentinel:
            self.literal(sentinel)
            if not on_one_line:
                self.end_line()

    def after_last_item(self, is_full: bool, on_one_line: bool, is_fixed: bool, sentinel: str) -> bool:
        if sentinel:
            return self.at(sentinel) if on_one_line else " ".join(self.words) == sentinel
        if is_fixed:
            return is_full
        return self.at_line_end() if on_one_line else self.at_end()


class History:
    """The values that one field has had, and where the items of each list or block around it begin."""

    def __init__(self, levels: int) -> None:
        self.numbers: list[Number] = []
        self.sums: list[Number] = [0]
        self.starts: list[list[int]] = [[] for _ in range(levels)]

    def length(self, level: int) -> int:
        return len(self.starts[level]) if level < len(self.starts) else len(self.numbers)

    def begin_item(self, level: int) -> None:
        self.starts[level].append(self.length(level + 1))

    def add(self, number: Number) -> None:
        self.numbers.append(number)
        self.sums.append(self.sums[-1] + number)

    def positions(self, first_level: int, *indexes: Number) -> range:
        """Goes into the latest item of the levels above `first_level`, and then into those with these indexes."""
        part = range(self.length(0))
        for level, starts in enumerate(self.starts):
            if level < first_level + len(indexes):
                index = len(part) if level < first_level else indexes[level - first_level] // 1
                require(1 <= index <= len(part), "an index within its list")
                part = part[index - 1 : index]
            start, stop = (starts[at] if at < len(starts) else self.length(level + 1) for at in (part.start, part.stop))
            part = range(start, stop)
        return part

    def values(self, first_level: int, *indexes: Number) -> list[Number]:
        part = self.positions(first_level, *indexes)
        return self.numbers[part.start : part.stop]

    def total(self, first_level: int, *indexes: Number) -> Number:
        part = self.positions(first_level, *indexes)
        return self.sums[part.stop] - self.sums[part.start]


def between(low: Number, high: Number) -> range:
    return range(-(-low // 1), high // 1 + 1)


def product(factors: Iterable[Number]) -> Number:
    result: Number = 1
    for factor in factors:
        result *= factor
    return result


def gcd(a: int, b: int) -> int:
    return gcd(b, a % b) if b else abs(a)


def is_distinct(items: Sequence[Hashable]) -> bool:
    return len(set(items)) == len(items)


def is_sorted(items: list[Any]) -> bool:
    return items == sorted(items)


def matches(text: str, steps: list[dict[str, int]], accepting: list[int]) -> bool:
    """Runs an automaton. For each state, `steps` maps sets of letters to the next state."""
    state = 0
    for letter in text:
        targets = [target for letters, target in steps[state].items() if letter in letters]
        if not targets:
            return False
        state = targets[0]
    return state in accepting


def check_graph(rows: list[tuple[int, ...]], vertices: range, rules: list[str]) -> None:
    edges = [(row[0], row[1]) for row in rows]
    require(all(a in vertices and b in vertices for a, b in edges), "edges between the vertices")
    if "simple" in rules:
        keys = edges if "directed" in rules and "tree" not in rules else [(min(edge), max(edge)) for edge in edges]
        require(is_distinct(keys) and all(a != b for a, b in edges), "no loop and no repeated edge")
    if "connected" in rules:
        require(len(edges) >= len(vertices) - 1 and is_connected(edges, vertices), "a connected graph")
    if "tree" in rules:
        require(len(edges) == max(len(vertices) - 1, 0), "a tree")
    if "acyclic" in rules:
        require(is_acyclic(edges), "no cycle")
    degrees = Counter(end for edge in edges for end in edge)
    inner_degrees = Counter(end for a, b in edges if degrees[a] > 1 and degrees[b] > 1 for end in (a, b))
    require("path" not in rules or max(degrees.values(), default=0) <= 2, "a path")
    require("star" not in rules or not inner_degrees, "a star")
    require("caterpillar" not in rules or max(inner_degrees.values(), default=0) <= 2, "a caterpillar")


def is_connected(edges: list[tuple[int, int]], vertices: range) -> bool:
    neighbours = defaultdict(list)
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    pending = list(vertices[:1])
    reached = set(pending)
    while pending:
        new = set(neighbours[pending.pop()]) - reached
        reached |= new
        pending.extend(new)
    return len(reached) == len(vertices)


def is_acyclic(edges: list[tuple[int, int]]) -> bool:
    successors = defaultdict(list)
    for a, b in edges:
        successors[a].append(b)
    in_degrees = Counter(b for _, b in edges)
    sources = [vertex for vertex in successors if not in_degrees[vertex]]
    while sources:
        for successor in successors[sources.pop()]:
            in_degrees[successor] -= 1
            if not in_degrees[successor]:
                sources.append(successor)
    return not any(in_degrees.values())


def main(readers: dict[str, Callable[[Reader], None]]) -> None:
    """The first argument names the group whose narrower description the input must fit too."""
    text = sys.stdin.buffer.read().decode(errors="replace")
    for name in ["", *sys.argv[1:2]]:
        reader = Reader(text)
        try:
            readers.get(name, readers[""])(reader)
            require(reader.at_end(), "the end of the input")
        except (Invalid, ArithmeticError, LookupError, ValueError) as error:
            print(f"line {reader.line + 1}: {error}", file=sys.stderr)
            sys.exit(43)
    sys.exit(42)
