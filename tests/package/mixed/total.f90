! Sums an array that C++ passes in.
function fortran_total(values, count) result(total) bind(c)
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  implicit none
  integer(c_int), value :: count
  real(c_double), intent(in) :: values(count)
  real(c_double) :: total
  total = sum(values)
end function fortran_total
