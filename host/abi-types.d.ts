/** For the functions in firmware/abi. */
type i32 = number;
