"""Draws the file that the cantilever example saves: plot_cantilever.py cantilever.vtkhdf picture.png"""

import sys

import h5py  # type: ignore[import-not-found]
import matplotlib.pyplot as plt
import numpy as np

MAGNIFICATION = 2000


def main() -> None:
    with h5py.File(sys.argv[1]) as file:
        grid = file["VTKHDF"]
        edge = grid.attrs["Spacing"][0]
        # The file's axes are z, y and x. This takes the side y = 0.
        moved = MAGNIFICATION * grid["PointData/displacement"][:, 0]
        stress = grid["CellData/axial stress"][:, 0] / 1e6
    z, x = edge * np.indices(moved.shape[:2])
    figure, axes = plt.subplots(figsize=(8, 2.4), layout="constrained")
    limit = np.abs(stress).max()
    cells = axes.pcolormesh(x + moved[..., 0], z + moved[..., 2], stress, cmap="coolwarm", vmin=-limit, vmax=limit)
    axes.set(aspect="equal", xlabel="x (m)", ylabel="z (m)", title=f"Displacements magnified {MAGNIFICATION} times")
    figure.colorbar(cells, label="axial stress (MPa)")
    figure.savefig(sys.argv[2], dpi=100)


main()
