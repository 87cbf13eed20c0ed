"""From the compiler's blocks to machine code: what a state must hold, and the step over it."""
