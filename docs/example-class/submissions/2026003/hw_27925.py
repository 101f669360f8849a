# Forgets that a burner wraps from 9 to 0.
input()
best = {(0, 0, 0): 0}
for dish in map(int, input().split()):
    after: dict[tuple[int, ...], int] = {}
    for burners, spent in best.items():
        for used in range(3):
            state = tuple(sorted((*burners[:used], dish, *burners[used + 1 :])))
            after[state] = min(after.get(state, 10**9), spent + abs(burners[used] - dish))
    best = after
print(min(best.values()))
