// A library that refuses all but int.
#pragma once

template <class T>
void take(T /*value*/) {
  static_assert(sizeof(T) == sizeof(int), "only an int will do");
}
