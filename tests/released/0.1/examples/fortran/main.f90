! Calls a weft kernel on Fortran arrays. The discrete Laplacian of i^3 + 5 j^2 is exactly 6 i + 10.
program main
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    integer(c_int) function laplacian(m, n, u, out) bind(c)
      import
      integer(c_int), value :: m, n
      real(c_double), intent(in) :: u(0:m + 1, 0:n + 1)
      real(c_double), intent(out) :: out(m, n)
    end function
  end interface
  integer(c_int), parameter :: m = 30, n = 20
  real(c_double) :: u(0:m + 1, 0:n + 1), out(m, n)
  integer :: i, j

  do concurrent(i=0:m + 1, j=0:n + 1)
    u(i, j) = i**3 + 5*j**2
  end do
  if (laplacian(m, n, u, out) /= 0) error stop 'the kernel failed'
  if (.not. all(abs(out - spread([(6*i + 10, i=1, m)], 2, n)) < 1d-12)) error stop 'the Laplacian is wrong'
  print *, 'the Laplacian is right at all', size(out), 'points'
end program
