// The functions through which this project's libraries pass views to each other.
#pragma once

#include <vector>
#include <weft/core.hpp>

/// Multiplies each element by `factor`, in a kernel.
void scale(const weft::View<double*>& x, double factor);

/// Returns a view of `n` elements that holds 2, made and scaled from a host-only file.
weft::View<double*> make_twos(weft::Index n);

/// Copies a view to the host, in a host-only file.
std::vector<double> download(const weft::View<double*>& x);
