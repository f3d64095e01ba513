// Package nest is the geometry of moving data: an item inside any number of
// dimensions, each with a count and a stride on both sides.
//
// Packing is a nest with one dense side, a copy between two layouts is a pair
// of such nests, and a permutation is a nest whose sides sort its dimensions
// differently. The package sorts, fuses, splits and pairs dimensions. It knows
// nothing of datatypes, processors or costs.
package nest
