def cost(foot: int, pad: int) -> int:
    return 2 if foot == 0 else (1, 3, 4, 3)[(foot - pad) % 4]


last, best = 0, {0: 0}
for pad in map(int, input().split()[:-1]):
    after: dict[int, int] = {}
    for other, spent in best.items():
        for moves, stays in ((last, other), (other, last)):
            if stays != pad:
                after[stays] = min(after.get(stays, 10**9), spent + cost(moves, pad))
    last, best = pad, after
print(min(best.values()))
