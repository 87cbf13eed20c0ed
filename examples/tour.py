"""A short tour: solve a game, ask about a position, and put two figures side by side."""

from matplotlib.figure import Figure

import oddsmith

print("Each seat's chance:", oddsmith.solve("halloween").values)

advice = oddsmith.advise("halloween", at="round=3 seat=2 scores=17,15 total=8 pumpkins=5")
for option in advice.options:
    print(f"{option.action:<8}{option.value:.2%}")

figure = Figure((12, 4.5), layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=[3, 2])
oddsmith.chart("halloween")["last-turn"].figure(left)
oddsmith.plot(oddsmith.balance("halloween").skill(), right)
figure.savefig("tour.png", dpi=150)
print("Wrote tour.png")
