"""The few functions that every program calls."""

from oddsmith.solver.language.machine import program
from oddsmith.solver.language.machine.features import MOST_FEATURES
from oddsmith.solver.language.rules.moves import FIRST_FRACTION, MOST_FRACTIONS

_PLACES = {
    "cause": program.CAUSE,
    "shown": program.SHOWN,
    "moved": program.HAS_MOVED,
    "move": program.MOVE,
}
_RECORDED = "\n".join(
    f"%at_{name} = getelementptr i64, i64* %memory, i64 {place}\nstore i64 %{name}, i64* %at_{name}"
    for name, place in _PLACES.items()
)
NO_ROOM_FOR_A_GAIN = FIRST_FRACTION + MOST_FRACTIONS
RUNTIME = f"""
declare {{i64, i1}} @llvm.sadd.with.overflow.i64(i64, i64)
declare {{i64, i1}} @llvm.ssub.with.overflow.i64(i64, i64)
declare {{i64, i1}} @llvm.smul.with.overflow.i64(i64, i64)
declare double @llvm.fabs.f64(double)
declare i64 @llvm.ctpop.i64(i64)
declare void @llvm.memcpy.p0i32.p0i32.i64(i32*, i32*, i64, i1)
declare void @llvm.memmove.p0i64.p0i64.i64(i64*, i64*, i64, i1)
declare void @llvm.memset.p0i32.i64(i32*, i8, i64, i1)

; Only the first fault is described, whichever thread meets it.
define internal void @fail(
  i64* %memory, i32* %s, i32* %row, i64 %cause, i64 %shown, i64 %bytes
) noinline cold {{
  %claim = cmpxchg i64* %memory, i64 0, i64 1 seq_cst seq_cst
  %is_first = extractvalue {{i64, i1}} %claim, 1
  br i1 %is_first, label %describe, label %done
describe:
  %has_moved = icmp ne i32* %s, %row
  %moved = zext i1 %has_moved to i64
  %short = load i32, i32* %row
  %move = sext i32 %short to i64
  {_RECORDED}
  %wide = getelementptr i64, i64* %memory, i64 {program.STATE}
  %state = bitcast i64* %wide to i32*
  call void @llvm.memcpy.p0i32.p0i32.i64(i32* %state, i32* %s, i64 %bytes, i1 false)
  br label %done
done:
  ret void
}}

; An option's place in a hash table that threads share, or -1 if that is full.
define internal i64 @intern(i64* %table, i64 %size, i64 %option) noinline {{
start:
  %entry = xor i64 %option, {program.MARK}
  %mask = sub i64 %size, 1
  br label %probe
probe:
  %tries = phi i64 [0, %start], [%more, %taken]
  %sum = add i64 %option, %tries
  %place = and i64 %sum, %mask
  %cell = getelementptr i64, i64* %table, i64 %place
  %seen = load atomic i64, i64* %cell monotonic, align 8
  %is_there = icmp eq i64 %seen, %entry
  br i1 %is_there, label %found, label %claim
claim:
  %result = cmpxchg i64* %cell, i64 0, i64 %entry monotonic monotonic
  %old = extractvalue {{i64, i1}} %result, 0
  %was_free = icmp eq i64 %old, 0
  %was_same = icmp eq i64 %old, %entry
  %is_own = or i1 %was_free, %was_same
  br i1 %is_own, label %found, label %taken
taken:
  %more = add i64 %tries, 1
  %is_full = icmp eq i64 %more, %size
  br i1 %is_full, label %full, label %probe
found:
  ret i64 %place
full:
  ret i64 -1
}}

; The points of a gain's cell once some are added: a whole number, or a place in a table.
define internal i64 @gained(i64* %table, i64 %earlier, double %more) noinline {{
  %place = sub i64 %earlier, {FIRST_FRACTION}
  %was_listed = icmp sge i64 %place, 0
  %safe = select i1 %was_listed, i64 %place, i64 0
  %cell = getelementptr i64, i64* %table, i64 %safe
  %bits = load i64, i64* %cell
  %listed = bitcast i64 %bits to double
  %whole = sitofp i64 %earlier to double
  %before = select i1 %was_listed, double %listed, double %whole
  %total = fadd double %before, %more
  %size = call double @llvm.fabs.f64(double %total)
  %is_small = fcmp olt double %size, {FIRST_FRACTION}.0
  br i1 %is_small, label %round, label %list
round:
  %rounded = fptosi double %total to i64
  %back = sitofp i64 %rounded to double
  %is_whole = fcmp oeq double %back, %total
  br i1 %is_whole, label %plain, label %list
plain:
  ret i64 %rounded
list:
  %entry = bitcast double %total to i64
  %option = xor i64 %entry, {program.MARK}
  %found = call i64 @intern(i64* %table, i64 {MOST_FRACTIONS}, i64 %option)
  %is_full = icmp slt i64 %found, 0
  %code = add i64 %found, {FIRST_FRACTION}
  %result = select i1 %is_full, i64 {NO_ROOM_FOR_A_GAIN}, i64 %code
  ret i64 %result
}}

; The first place of a value in a sequence, or -1.
define internal i64 @search(i64* %items, i64 %wanted) alwaysinline {{
start:
  %count = load i64, i64* %items
  br label %test
test:
  %place = phi i64 [0, %start], [%following, %look]
  %has_more = icmp slt i64 %place, %count
  br i1 %has_more, label %look, label %absent
look:
  %following = add i64 %place, 1
  %cell = getelementptr i64, i64* %items, i64 %following
  %item = load i64, i64* %cell
  %is_it = icmp eq i64 %item, %wanted
  br i1 %is_it, label %found, label %test
found:
  ret i64 %place
absent:
  ret i64 -1
}}

define internal void @mark(i64* %memory, i64 %place, i32* %s, i64 %move) noinline {{
  %address = ptrtoint i32* %s to i64
  %high = shl i64 %address, {program.MOVE_BITS}
  %both = or i64 %high, %move
  %cell = getelementptr i64, i64* %memory, i64 %place
  store i64 %both, i64* %cell
  ret void
}}

define internal void @note(i32* %seen, i64 %number) alwaysinline {{
  %count = load i32, i32* %seen
  %has_room = icmp slt i32 %count, {MOST_FEATURES}
  br i1 %has_room, label %add, label %done
add:
  %more = add i32 %count, 1
  store i32 %more, i32* %seen
  %cell = getelementptr i32, i32* %seen, i32 %more
  %short = trunc i64 %number to i32
  store i32 %short, i32* %cell
  br label %done
done:
  ret void
}}
"""
