"""Reads an input on stdin. Exit code 0 means that it is valid."""

import sys

lines = sys.stdin.read().split("\n")
assert len(lines) == 3 and lines[2] == "", "expected two lines"
count = int(lines[0])
numbers = [int(word) for word in lines[1].split(" ")]
assert 1 <= count <= 100_000, "n is out of range"
assert len(numbers) == count, "expected n numbers"
assert all(abs(number) <= 1000 for number in numbers), "a number is out of range"
