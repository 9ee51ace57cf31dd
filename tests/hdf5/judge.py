"""Writes files with h5py for weft to load, and checks weft's files with h5py and with VTK's reader."""

import math
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np

TYPES = ["bool", "int8", "uint16", "int32", "uint64", "float16", "float32", "float64", "complex64", "complex128"]


def numbered(shape: tuple[int, ...], dtype: str = "float64") -> np.ndarray:
    """Returns the array that `numbered` in arrays.hpp makes."""
    p = np.arange(math.prod(shape)).reshape(shape)
    kind = np.dtype(dtype).kind
    return (p % 3 == 0 if kind == "b" else 3 * p + 1 - 2j * p if kind == "c" else 3 * p + 1).astype(dtype)


def expect(found: Any, wanted: Any) -> None:
    np.testing.assert_array_equal(found, wanted, strict=True)


def write(folder: Path) -> None:
    with h5py.File(folder / "h5py.h5", "w") as file:
        for name in TYPES:
            array = numbered((3, 5), name)
            file[f"{name}/plain"] = array
            file[f"{name}/big_endian"] = array.astype(array.dtype.newbyteorder(">"))
            file.create_dataset(
                f"{name}/compressed", data=array, chunks=(2, 2), maxshape=(None, 5), compression="gzip", shuffle=True
            )
        file.update({"step": 12, "flag": True, "z": 1 - 2j, "température ☃": "naïve\n<text>"})
        file["fixed"] = np.array(b"abc", "S7")
        file["empty"] = np.zeros((0, 4))
        file["empty"].attrs["units"] = "m/s"
        file.create_group("run").attrs["time"] = 0.1
        file.attrs["list"] = numbered((4,))
        z = numbered((4,), "complex128")
        file["parts"] = np.rec.fromarrays([z.imag, z.real], names="imag,real")
        file["enum"] = np.array(7, h5py.enum_dtype({"red": 0, "blue": 7}, "i2"))
        file["link"] = h5py.SoftLink("/step")
        file["dangling"] = h5py.SoftLink("/removed")
        file["outside"] = h5py.ExternalLink("moved.h5", "/step")
        file.create_dataset("lzf", data=np.zeros(999), compression="lzf")
        file["records"] = np.zeros(2, "f8,i4")
        file["nothing"] = h5py.Empty("f8")
        file["rank9"] = np.zeros((1,) * 9)
        file.create_dataset("vast", (2**31, 2**31), "f8", chunks=(1, 1))
        rotten = file.create_dataset("rotten", data=np.ones(9), fletcher32=True).id.get_chunk_info(0).byte_offset
    with open(folder / "h5py.h5", "r+b") as raw:
        raw.seek(rotten)
        raw.write(b"rot")
    with h5py.File(folder / "later.h5", "w") as file:
        file.attrs["weft_format_version"] = 2


def read(folder: Path) -> None:
    with h5py.File(folder / "weft.h5") as file:
        assert dict(file.attrs) == {"weft_format_version": 1}
        for name in TYPES:
            expect(file["types"][name][()], numbered((3, 5), name))
        expect(file["left"][()], numbered((3, 5)))
        expect(file["strided"][()], numbered((3, 5)))
        expect(file["empty"][()], np.zeros((0, 4)))
        for name, value in {"scalar": 0.1, "a/b/step": np.int32(12), "flag": True, "z": 1 - 2j}.items():
            expect(file[name][()], value)
        assert "température ☃" in list(file)
        assert file["température ☃"].asstr()[()] == "naïve\n<text>"
        assert file["blank"].asstr()[()] == ""


def vtk(folder: Path) -> None:
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkIOHDF import vtkHDFReader

    complaints = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(complaints)

    def load(name: str) -> Any:
        reader = vtkHDFReader()
        assert reader.CanReadFile(str(folder / name))
        reader.SetFileName(str(folder / name))
        reader.Update()
        assert not complaints.GetOutput(), complaints.GetOutput()
        return reader.GetOutput()

    def check_grid(name: str, origin: list[float], spacing: list[float], points: dict, cells: dict) -> None:
        """Finds each value's indices from the position that VTK gives it."""
        grid, n = load(name), len(origin)
        corners = np.array([grid.GetPoint(p) for p in range(grid.GetNumberOfPoints())])
        assert not corners[:, n:].any()
        least = np.array([grid.GetCell(c).GetBounds()[::2] for c in range(grid.GetNumberOfCells())])
        for data, places, fields in (grid.GetPointData(), corners, points), (grid.GetCellData(), least, cells):
            assert data.GetNumberOfArrays() == len(fields)
            indices = (places[:, :n] - origin) / spacing
            assert (indices == indices.round()).all()
            for field, wanted in fields.items():
                assert len(places) == math.prod(wanted.shape[:n])
                expect(vtk_to_numpy(data.GetArray(field)), wanted[tuple(indices.astype(int).T)])

    origin, spacing = [1, 2, 3], [0.5, 0.25, 2]
    volume = {'ρ <a & "b">.c': numbered((4, 3, 2)), "vector": numbered((4, 3, 2, 3), "float32")}
    check_grid("volume.vtkhdf", origin, spacing, volume, {"mask": numbered((3, 2, 1), "bool").astype("uint8")})
    zero = np.zeros((4, 3))
    plane = {"pair": np.dstack([numbered((4, 3, 2)), zero]), "parts": np.dstack([numbered((4, 3)), zero, zero])}
    check_grid("plane.vtkhdf", [0, 0], [1, 1], plane, {"count": numbered((3, 2), "int32")})
    check_grid("cells.hdf", [0, 0], [2, 3], {}, {"vector": numbered((4, 1, 3))})
    check_grid("line.vtkhdf", [0], [1], {"u": numbered((5,))}, {"c": numbered((4,))})
    for shape in "413", "143", "431", "113", "131", "111":
        check_grid(f"flat{shape}.vtkhdf", origin, spacing, {"u": numbered(tuple(map(int, shape)))}, {})
    for name in "volume.vtkhdf", "particles.vtkhdf":
        assert load(name).GetFieldData().GetArray("time").GetValue(0) == 1.5

    particles = load("particles.vtkhdf")
    expect(vtk_to_numpy(particles.GetPoints().GetData()), numbered((5, 3)))
    expect(vtk_to_numpy(particles.GetPointData().GetArray("id")), numbered((5,), "int64"))
    expect(vtk_to_numpy(particles.GetPointData().GetArray("v")), numbered((5, 3)))
    vertices = [(particles.GetCellType(c), particles.GetCell(c).GetPointId(0)) for c in range(5)]
    assert vertices == [(1, c) for c in range(5)]
    x = numbered((5,), "float32")
    expect(vtk_to_numpy(load("planar.vtkhdf").GetPoints().GetData()), np.stack([x, x, 0 * x], axis=1))
    assert load("none.vtkhdf").GetNumberOfPoints() == 0


{"write": write, "read": read, "vtk": vtk}[sys.argv[1]](Path(sys.argv[2]))
