# Writes <COUNT>.ptx, with the kernels ops::scale<0> to ops::scale<COUNT - 1>.
cmake_minimum_required(VERSION 3.25...4.1)
file(WRITE ${COUNT}.ptx ".version 7.8\n.target sm_90\n.address_size 64\n")
math(EXPR last "${COUNT} - 1")
foreach(i RANGE ${last})
  file(APPEND ${COUNT}.ptx "
.visible .entry _ZN3ops5scaleILi${i}EEEvPfPKffi(
  .param .u64 y, .param .u64 x, .param .f32 a, .param .u32 n)
{
  ret;
}
")
endforeach()
