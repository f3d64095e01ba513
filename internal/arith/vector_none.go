package arith

var vectorKernels map[vectorKey]vectorCode
