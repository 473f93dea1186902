name: motesim
build:
  cmake: .
