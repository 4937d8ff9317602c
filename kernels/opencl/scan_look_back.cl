// How a group of a one-pass scan learns the sum of all tiles before its own.
//
// Groups publish their totals in global memory, and look back at those of the others. The classic
// look-back adds whatever it finds ready, so a float sum changes from run to run. Here the totals
// form a fixed tree, 32 to a parent, and the last group under a parent publishes it:
//
//   level 1   [    tiles 0..31    ][    tiles 32..63    ]
//   level 0   [0][1] ...       [31][32] ...          [63][64][65][66]
//
// Tile 66 adds 64 and 65 from level 0, and both nodes of level 1. The order of the additions
// depends on the tile alone, and the rounding grows only with the height of the tree.
#include "words_between_groups.cl"

#define CHILDREN 32
#define PIECES (sizeof(T) / 2)
#define READY (1U << 16)

/// A total, in words that each hold 16 of its bits and a mark that they are there. So no reader
/// sees the mark without the bits, and no fence is needed. The host clears the tree.
typedef struct {
  uint words[PIECES];
} Node;

typedef union {
  T total;
  ushort bits[PIECES];
} Pieces;

INLINE void publish(global Node* node, T total) {
  const Pieces pieces = {total};
#pragma unroll
  for (int piece = 0; piece < PIECES; ++piece)
    publish_word(&node->words[piece], READY | pieces.bits[piece]);
}

/// Gives up after a while.
INLINE bool await(global Node* node, T* total) {
  for (int attempt = 0; attempt < PATIENCE; ++attempt) {
    Pieces pieces;
    uint marks = READY;
#pragma unroll
    for (int piece = 0; piece < PIECES; ++piece) {
      const uint word = read_word(&node->words[piece]);
      pieces.bits[piece] = word;
      marks &= word;
    }
    *total = pieces.total;
    if (marks != 0) return true;
  }
  return false;
}

#define NO_TILE UINT_MAX

typedef struct {
  T siblings[CHILDREN];
  uint late_tile;  ///< the first that has not published what is needed, or NO_TILE
} LookBack;

/// In fours, so that no long chain of additions gathers rounding.
INLINE T total_of_siblings(local const T* siblings) {
  T total = 0;
#pragma unroll
  for (int i = 0; i < CHILDREN; i += 4)
    total += (siblings[i] + siblings[i + 1]) + (siblings[i + 2] + siblings[i + 3]);
  return total;
}

/// The sum of all tiles before `tile`, unless `found` then names a late one. For the whole group,
/// whose first work-items each wait for one of a node's earlier siblings.
INLINE T climb_tree(global Node* level, uint tile, T total, local LookBack* found) {
  const uint self = get_local_id(0);
  T before = 0;
  bool publishes = true;
  uint nodes_in_level = get_num_groups(0), tiles_in_node = 1, node = tile;
  if (self == 0) {
    found->late_tile = NO_TILE;
    publish(level + node, total);
  }
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint place = node % CHILDREN, eldest = node - place;
    for (uint child = self; child < CHILDREN; child += THREADS) {
      T sibling = 0;
      const uint publisher = (eldest + child + 1) * tiles_in_node - 1;  // the sibling's last tile
      if (child < place && !await(level + eldest + child, &sibling))
        atomic_min(&found->late_tile, publisher);
      found->siblings[child] = sibling;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const T siblings = total_of_siblings(found->siblings);
    before += siblings;
    total += siblings;

    publishes = publishes && place == CHILDREN - 1 && found->late_tile == NO_TILE;
    level += nodes_in_level;
    nodes_in_level /= CHILDREN;
    tiles_in_node *= CHILDREN;
    node /= CHILDREN;
    if (publishes && self == 0) publish(level + node, total);
  } while (node > 0);
  return before;
}

/// Nothing promises that an earlier group has started. So a group that has waited too long does the
/// late one's work itself, and then starts again: no order of groups can make it hang.
///
/// Returns the tile to add up after `tile`, or NO_TILE if the group has the sum that it needs.
INLINE uint next_tile(uint tile, local const LookBack* found) {
  if (found->late_tile != NO_TILE) return found->late_tile;
  return tile == get_group_id(0) ? NO_TILE : get_group_id(0);
}
