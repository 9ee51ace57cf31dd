# A project that knows only Makefile.kokkos, and asks for an older standard.
CXXFLAGS = -std=c++17
include $(KOKKOS_PATH)/Makefile.kokkos

app: main.o macros.o $(KOKKOS_LINK_DEPENDS)
	$(CXX) $(KOKKOS_LDFLAGS) main.o macros.o $(KOKKOS_LIBS) -o $@

%.o: %.cpp $(KOKKOS_CPP_DEPENDS)
	$(CXX) $(KOKKOS_CPPFLAGS) $(KOKKOS_CXXFLAGS) $(CXXFLAGS) -c $<
