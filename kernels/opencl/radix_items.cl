// What a radix sort moves: the keys alone for `sort`, and their positions too for `argsort`.
//
// Keys are read as their bits, so a device needs no f64 and may flush subnormals. The host defines
// CODE as `uint` or `ulong`, FRACTION_BITS (0 for integers), and POSITIONS.

#define DIGIT_BITS 8
#define RADIX (1 << DIGIT_BITS)
#define PASSES ((int)sizeof(CODE))

// A key's code is an unsigned integer of the same order. A float is a sign and a magnitude, so a
// negative one has all its bits flipped, and a positive one only its sign. That leaves the negative
// NaNs lowest; a subtraction wraps them to the top:
//
//   -inf ... -0 +0 ... +inf  NaNs
#define IS_FLOAT (FRACTION_BITS > 0)
#define SIGN ((CODE)1 << (8 * sizeof(CODE) - 1))
/// Their number. With all bits of the exponent set, any fraction but 0 makes a NaN.
#define NEGATIVE_NANS (((CODE)1 << FRACTION_BITS) - 1)
/// The code of +0. It is also the count of codes from -inf to -0, and from +0 to +inf.
#define ZERO (SIGN - NEGATIVE_NANS)
#define FIRST_NAN (2 * ZERO)

INLINE CODE encode(CODE bits) {
  return (IS_FLOAT && bits >= SIGN ? ~bits : bits ^ SIGN) - NEGATIVE_NANS;
}

INLINE CODE decode(CODE code) {
  code += NEGATIVE_NANS;
  return IS_FLOAT && code < SIGN ? ~code : code ^ SIGN;
}

/// Some keys are equal though their bits differ: -0 and +0, and all NaNs. Each such group has one
/// canonical code, and its other codes are aliases.
INLINE CODE canonical(CODE code) {
  if (!IS_FLOAT) return code;
  return code == ZERO - 1 ? ZERO : min(code, FIRST_NAN);
}

#if POSITIONS
typedef JOIN(CODE, 2) Item;  // a code and a position, which one instruction moves
typedef int Result;

INLINE Item item_of(CODE key, uint position) {
  return (Item)(canonical(encode(key)), (CODE)position);
}
INLINE CODE code_of(Item item) { return item.x; }
INLINE Result result_of(Item item) { return item.y; }
INLINE bool is_alias(Item item) { return false; }
INLINE CODE canonical_code(Item item) { return item.x; }
/// The test of stability: of two items with equal digits, the later in the input stands later.
INLINE bool may_follow_an_equal(Item item, Item other) { return (uint)item.y >= (uint)other.y; }
#else
typedef CODE Item;
typedef CODE Result;

INLINE Item item_of(CODE key, uint position) { return encode(key); }
INLINE CODE code_of(Item item) { return item; }
INLINE Result result_of(Item item) { return decode(item); }
INLINE bool is_alias(Item item) { return IS_FLOAT && (item == ZERO - 1 | item >= FIRST_NAN); }
INLINE CODE canonical_code(Item item) { return canonical(item); }
INLINE bool may_follow_an_equal(Item item, Item other) { return true; }
#endif

INLINE uint digit_of(CODE code, int pass) { return (uint)(code >> pass * DIGIT_BITS) % RADIX; }

/// Whether two neighbours stand as they must after this pass: in the order of the digits so far.
INLINE bool are_in_order(Item first, Item second, int pass) {
  const int later_bits = 8 * sizeof(CODE) - (pass + 1) * DIGIT_BITS;
  const CODE a = code_of(first) << later_bits, b = code_of(second) << later_bits;
  return may_follow_an_equal(second, first) ? a <= b : a < b;
}

/// The arrays of one pass. The first reads keys and the last writes results; items lie between.
typedef struct {
  global const char* in;
  global char* out;
  uint n;
  int number;
} Pass;

INLINE bool is_first(Pass pass) { return pass.number == 0; }
INLINE bool is_last(Pass pass) { return pass.number == PASSES - 1; }

INLINE Item load(Pass pass, ulong i, bool first) {
  return first ? item_of(((global const CODE*)pass.in)[i], i) : ((global const Item*)pass.in)[i];
}
INLINE void store(Pass pass, uint i, Item item, bool last) {
  if (last) {
    ((global Result*)pass.out)[i] = result_of(item);
  } else {
    ((global Item*)pass.out)[i] = item;
  }
}
INLINE uint canonical_digit(Pass pass, Item item) {
  return digit_of(canonical_code(item), pass.number);
}
