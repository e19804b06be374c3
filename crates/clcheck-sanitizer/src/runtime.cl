// The checks that every checked kernel calls. The generator defines the _CC_ settings before this.

// A group's slab is in local memory if that has room, which is far quicker on a GPU.
#if _CC_LOCAL_SLAB_WORDS
#define _CC_SLAB local
#else
#define _CC_SLAB global
#endif

// A pointer's origin: the object that it may point into, and that object's shadows.
typedef struct {
    ulong base, size;
    // The object's number, with its space and flags.
    uint id;
    // Where its cells start, one for each granule: in the slab if it is local, or else after the log.
    // Zero if nothing can race.
    uint cells;
    // A byte for each byte, which is 1 once it is stored; or null if all count as stored.
    volatile global uchar *stored;
    private uchar *own;
} _cc_origin;

// How a work-item signs the cells of one space: with its group, its barrier interval and itself.
typedef struct {
    uint tag, group_shift;
} _cc_signature;

// What a work-item knows of itself.
typedef struct {
    global uint *log;
    // The group's own words, its votes, and then the cells of its local memory.
    volatile _CC_SLAB uint *slab;
    // Where the group is named as the owner of a slab in global memory.
    volatile global uint *slot;
    bool has_slab;
    uint group, item, item_bits, items, wave;
    _cc_signature global_, local_;
    uint barriers, votes;
    _cc_origin result;
#if _CC_OBJECTS
    _cc_origin objects[_CC_OBJECTS];
#endif
} _cc_state;

#define _CC_INLINE static inline __attribute__((always_inline))
#define _CC_COLD static __attribute__((noinline))
#if _CC_INLINES_CHECKS
#define _CC_CHECK _CC_INLINE
#else
#define _CC_CHECK _CC_COLD
#endif
#define _CC_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define _CC_GLOBAL 0u
#define _CC_LOCAL 1u
#define _CC_PRIVATE 2u
#define _CC_CONSTANT 3u
#define _CC_GENERIC 4u
#define _CC_SPACE(space, m) ((space) == _CC_GENERIC ? (m).id >> 30 : (space))
#define _CC_READ_ONLY (1u << 20)
#define _CC_WRITE_ONLY (1u << 21)
// The origin was lost, as for a pointer that was kept in memory.
#define _CC_LOST (1u << 22)

// A cell has the kind of the last accesses, how widely they are spread, a flag and a tag.
#define _CC_READ 1u
#define _CC_ATOMIC 2u
#define _CC_WRITE 3u
#define _CC_ONE 0u
#define _CC_GROUP 1u
#define _CC_ALL 2u
// In local memory: it is stored. In global memory: the tag's group has written it.
#define _CC_FLAG (1u << 27)
#define _CC_TAG (_CC_FLAG - 1)

// A slab's first words: whether some work-items will return, and how many have.
#define _CC_SOME_EXIT 0
#define _CC_LEFT 1
#define _CC_FIRST_VOTE 2

#define _CC_SAME(a, b) ((a) == (b) || ((a) != (a) && (b) != (b)))
#define _CC_SAME_VECTOR(a, b) all(((a) == (b)) | (((a) != (a)) & ((b) != (b))))

_CC_INLINE _cc_origin _cc_object(ulong base, ulong size, uint id, uint cells,
                                 volatile global uchar *stored, private uchar *own) {
    _cc_origin m;
    m.base = base, m.size = size, m.id = id, m.cells = cells, m.stored = stored, m.own = own;
    return m;
}
#define _CC_TRUSTED _cc_object(0, LONG_MAX, _CC_CONSTANT << 30, 0, 0, 0)
#define _CC_UNKNOWN _cc_object(0, LONG_MAX, _CC_CONSTANT << 30 | _CC_LOST, 0, 0, 0)

// Each site logs each kind of problem once. The stores are few and wide, since llvmpipe compiles a
// loop for each of them at each site.
_CC_COLD void _cc_log(global uint *log, uint site, uint kind, uint id, long offset, uint size,
                      uint group, uint item, uint other) {
    volatile global uint *seen = log + _CC_LOG_WORDS + site;
    if (*seen >> kind & 1 || atomic_or(seen, 1u << kind) >> kind & 1) return;
    uint index = min(atomic_inc(log), (uint)_CC_RECORDS);
    global ulong *r = (global ulong *)(log + _CC_HEADER_WORDS + index * _CC_RECORD_WORDS);
    r[0] = as_ulong((uint2)(site << 5 | kind, id)), r[1] = as_ulong((uint2)((uint)offset, (uint)(offset >> 32)));
    r[2] = as_ulong((uint2)(size, other)), r[3] = as_ulong((uint2)(group, item));
}

_CC_INLINE void _cc_report(private _cc_state *c, uint site, uint kind, _cc_origin m, long offset, uint other) {
    _cc_log(c->log, site, kind, m.id, offset, m.size, c->group, c->item, other);
}

_CC_INLINE void _cc_note(private _cc_state *c, uint site, uint kind, uint id, long value, uint size) {
    _cc_log(c->log, site, kind, id, value, size, c->group, c->item, 0);
}

// A lost origin is looked up by address. That cannot tell an overrun into the next object.
_CC_INLINE _cc_origin _cc_find(private _cc_state *c, uint site, uint space, _cc_origin m, ulong address) {
#if _CC_OBJECTS
    if (m.id & _CC_LOST) {
        for (uint n = 0; n < _CC_OBJECTS; n++) {
            _cc_origin own = c->objects[n];
            if (address - own.base < own.size && (space == _CC_GENERIC || own.id >> 30 == space)) return own;
        }
        _cc_note(c, site, _CC_NO_ORIGIN, 0, 0, 0);
    }
#endif
    return m;
}

// Whether an access can be made: it is aligned and within its object. `forbidden` is the flag that rules it out.
_CC_CHECK bool _cc_inside(private _cc_state *c, uint site, _cc_origin m, long offset, ulong bytes, uint align, uint forbidden) {
    bool is_outside = ((offset < 0) | (offset + bytes > m.size)) & (m.size != LONG_MAX);
    bool is_misaligned = (m.base + offset) & (align - 1);
    if (__builtin_expect(is_outside | is_misaligned | ((m.id & forbidden) != 0), 0)) {
        uint kind = is_outside ? _CC_OUTSIDE : is_misaligned ? _CC_MISALIGNED : _CC_FORBIDDEN;
        _cc_report(c, site, kind, m, offset, is_outside ? bytes : is_misaligned ? align : m.id & forbidden);
        return kind == _CC_FORBIDDEN;
    }
    return true;
}

_CC_INLINE bool _cc_index(private _cc_state *c, uint site, long index, uint length) {
    if (__builtin_expect((ulong)index < length, 1)) return true;
    _cc_note(c, site, _CC_BAD_INDEX, 0, index, length);
    return false;
}

// Whether nothing orders this work-item's access after those in a cell.
_CC_INLINE bool _cc_is_concurrent(uint cell, _cc_signature s, uint item_bits) {
    uint d = (cell ^ s.tag) & _CC_TAG, spread = cell >> 28 & 3, last = (1u << (s.group_shift - item_bits)) - 1;
    // The last interval stands for all that come after it.
    bool is_counted = last == 0 || (s.tag >> item_bits & last) != last;
    return cell >> 30 && (spread == _CC_ALL || d >> s.group_shift || (d >> item_bits == 0 && (d || spread) && is_counted));
}

#define _CC_SHIFT(space) ((space) == _CC_LOCAL ? _CC_LOCAL_SHIFT : _CC_GLOBAL_SHIFT)

// A cell's address. Before OpenCL C 2.0, no one pointer can hold both kinds.
typedef struct {
    volatile global uint *in_global;
#if _CC_LOCAL_SLAB_WORDS
    volatile local uint *in_local;
    bool is_local;
#endif
} _cc_cell;

// The cell that is `n` after the one for a byte.
_CC_INLINE _cc_cell _cc_cell_of(private _cc_state *c, uint space, _cc_origin m, long offset, uint n) {
    _cc_cell cell;
    size_t index = m.cells + (offset >> _CC_SHIFT(space)) + n;
#if _CC_LOCAL_SLAB_WORDS
    cell.in_global = c->log + index, cell.in_local = c->slab + index, cell.is_local = space == _CC_LOCAL;
#else
    cell.in_global = (space == _CC_LOCAL ? c->slab : c->log) + index;
#endif
    return cell;
}

#if _CC_LOCAL_SLAB_WORDS
#define _CC_EITHER(cell, if_local, if_global) ((cell).is_local ? if_local : if_global)
#else
#define _CC_EITHER(cell, if_local, if_global) (if_global)
#endif
#define _CC_CURRENT(cell) _CC_EITHER(cell, *(cell).in_local, *(cell).in_global)
#define _CC_ADD_BITS_AT_ONCE(cell, bits) _CC_EITHER(cell, atomic_or((cell).in_local, bits), atomic_or((cell).in_global, bits))

#if _CC_IS_SEQUENTIAL
#define _CC_LOOK(cell) _CC_CURRENT(cell)
#define _CC_REPLACE(cell, old, next) (*(cell).in_global = (next), (old))
#define _CC_ADD_BITS(cell, old, bits) (*(cell).in_global = (old) | (bits))
#else
// An old value does no harm, since every change is atomic. So the load may come from a cache.
#define _CC_LOOK(cell) _CC_EITHER(cell, *(cell).in_local, *(global uint *)(cell).in_global)
#define _CC_REPLACE(cell, old, next) _CC_EITHER(cell, atomic_cmpxchg((cell).in_local, old, next), atomic_cmpxchg((cell).in_global, old, next))
#define _CC_ADD_BITS(cell, old, bits) _CC_ADD_BITS_AT_ONCE(cell, bits)
#endif

// Notes an access in a cell. Returns the old cell, with bit 32 set if the two race.
_CC_COLD ulong _cc_touch(_cc_cell cell, uint kind, uint tag, uint group_shift, uint item_bits, uint flag) {
    _cc_signature s;
    s.tag = tag, s.group_shift = group_shift;
    for (uint old = _CC_CURRENT(cell);;) {
        uint was = old >> 30, d = (old ^ tag) & _CC_TAG;
        uint next = kind << 30 | (kind == _CC_WRITE ? flag : flag | (old & _CC_FLAG)) | tag;
        bool is_foreign = (old >> 28 & 3) == _CC_ALL || d >> group_shift, races = false;
        if (_cc_is_concurrent(old, s, item_bits)) {
            races = was != kind || kind == _CC_WRITE || (is_foreign && old & _CC_FLAG);
            if (was == kind && kind != _CC_WRITE) next = (old & ~(3u << 28)) | flag | (is_foreign ? _CC_ALL : _CC_GROUP) << 28;
            else if (was > kind) next = old;
        } else if (was > kind && d == 0) {
            next = old | flag;
        }
        uint found = next == old ? old : _CC_REPLACE(cell, old, next);
        if (found == old) return (ulong)races << 32 | old;
        old = found;
    }
}

_CC_INLINE _cc_signature _cc_signature_in(private _cc_state *c, uint space) {
    if (space == _CC_LOCAL) return c->local_;
    return c->global_;
}

// `kind` is this access's. A value can be compared only for a pair of plain writes.
_CC_INLINE void _cc_race(private _cc_state *c, uint site, uint space, _cc_origin m, long offset, uint kind, uint cell) {
    _cc_signature s = _cc_signature_in(c, _CC_SPACE(space, m));
    uint was = cell >> 30, item = cell & ((1u << c->item_bits) - 1), group = (cell & _CC_TAG) >> s.group_shift;
    bool is_own_group = ((cell ^ s.tag) & _CC_TAG) >> s.group_shift == 0 && (cell >> 28 & 3) != _CC_ALL;
    bool is_near = is_own_group && item / c->wave == c->item / c->wave;
    bool is_with_atomic = was + kind == _CC_READ + _CC_ATOMIC && (is_own_group || !(cell & _CC_FLAG));
    if ((is_near && _CC_HAS_SUB_GROUP_BARRIERS) || (is_with_atomic && _CC_HAS_EXCHANGES)) return;
    uint other = (cell & ~_CC_TAG) | group << c->item_bits | item;
    _cc_report(c, site, is_with_atomic ? _CC_RACE_WITH_ATOMIC : is_near ? _CC_NEAR_RACE : _CC_RACE, m, offset, other);
}

// How many of some private bytes are stored: 0 for none, 1 for some and 2 for all.
_CC_INLINE uint _cc_own_stored(private uchar *own, uint bytes) {
    uint every = 1, some = 0;
    for (uint n = 0; n < bytes; n++) every &= own[n], some |= own[n];
    return every + some;
}

_CC_INLINE void _cc_own_mark(private uchar *own, uint bytes, bool is_stored) {
    for (uint n = 0; n < bytes; n++) own[n] = is_stored;
}

// The same for any bytes.
_CC_INLINE uint _cc_stored(uint space, _cc_origin m, long offset, uint bytes) {
    uint every = 1, some = 0;
    if (space == _CC_PRIVATE && m.own) {
        return _cc_own_stored(m.own + offset, bytes);
    } else if (space != _CC_PRIVATE && m.stored && bytes % 4 == 0 && offset % 4 == 0) {
        for (uint n = 0; n < bytes; n += 4) {
            uint word = *(volatile global uint *)(m.stored + offset + n);
            every &= word == 0x01010101, some |= word != 0;
        }
    } else if (space != _CC_PRIVATE && m.stored) {
        for (uint n = 0; n < bytes; n++) every &= m.stored[offset + n], some |= m.stored[offset + n];
    } else {
        return 2;
    }
    return every + some;
}

_CC_INLINE void _cc_mark(uint space, _cc_origin m, long offset, uint bytes, bool is_stored) {
    if (space == _CC_PRIVATE && m.own) {
        _cc_own_mark(m.own + offset, bytes, is_stored);
    } else if (space == _CC_GLOBAL && m.stored && is_stored) {
        // The host marks what it writes ahead of time, so a mark is never taken back.
        if (bytes % 4 == 0 && offset % 4 == 0) {
            for (uint n = 0; n < bytes; n += 4) *(volatile global uint *)(m.stored + offset + n) = 0x01010101;
        } else {
            for (uint n = 0; n < bytes; n++) m.stored[offset + n] = 1;
        }
    }
}

// The granules of some bytes, for an access that is aligned to its size or to a granule.
#define _CC_GRANULES(bytes, shift) (((bytes) + (1u << (shift)) - 1) >> (shift))

// Code for NVIDIA may rely on a warp running in step, so the checks' own branches must not part it.
#if _CC_KEEPS_WARPS
_CC_INLINE uint _cc_warp(void) {
    uint warp;
    __asm__ volatile("activemask.b32 %0;" : "=r"(warp));
    return warp;
}
_CC_INLINE void _cc_rejoin(uint warp) { __asm__ volatile("bar.warp.sync %0;" : : "r"(warp) : "memory"); }
#else
#define _cc_warp() 0
#define _cc_rejoin(warp)
#endif

// A read or an atomic operation. Returns how many of the bytes were stored.
_CC_CHECK uint _cc_read(private _cc_state *c, uint site, uint given, _cc_origin m, long offset, uint bytes, uint kind) {
    uint space = _CC_SPACE(given, m), every = 1, some = 0;
    if (space <= _CC_LOCAL && m.cells) {
        uint warp = _cc_warp(), raced = 0;
        _cc_signature s = _cc_signature_in(c, space);
        uint flag = space == _CC_LOCAL && kind == _CC_ATOMIC ? _CC_FLAG : 0, own = kind << 30 | flag | s.tag;
        uint shared = kind << 30 | _CC_GROUP << 28 | (space == _CC_LOCAL ? _CC_FLAG : 0) | s.tag;
        for (uint n = 0; n < _CC_GRANULES(bytes, _CC_SHIFT(space)); n++) {
            _cc_cell cell = _cc_cell_of(c, space, m, offset, n);
            uint old = _CC_LOOK(cell);
            // The common steps need no call: the first access of an interval, and one more like it.
            if ((old ^ shared) >> c->item_bits != 0 && old >> 27 != (kind << 3 | _CC_ALL << 1)) {
                bool is_past = old == 0 || (space == _CC_LOCAL && ((old ^ own) & _CC_TAG) >> c->item_bits);
                uint found = is_past ? _CC_REPLACE(cell, old, own | (old & _CC_FLAG)) : old;
                if (is_past && found == old) {
                } else if (space == _CC_LOCAL && ((found ^ own) & ~(7u << 27)) >> c->item_bits == 0) {
                    if ((found ^ own) & _CC_TAG) _CC_ADD_BITS(cell, found, _CC_GROUP << 28);
                    old = found;
                } else if (found != own) {
                    ulong result = _cc_touch(cell, kind, s.tag, s.group_shift, c->item_bits, flag);
                    old = result;
                    raced = result >> 32 ? old : raced;
                }
            }
            every &= old >> 27, some |= old >> 27 & 1;
        }
        if (__builtin_expect(raced, 0)) _cc_race(c, site, space, m, offset, kind, raced);
        _cc_rejoin(warp);
        if (space == _CC_LOCAL) return every + some;
    }
    uint stored = _cc_stored(space, m, offset, bytes);
    if (kind == _CC_ATOMIC) _cc_mark(space, m, offset, bytes, true);
    return stored;
}

// Whether another work-item's write, which races with one here, is in memory by now.
_CC_CHECK bool _cc_peek(private _cc_state *c, uint given, _cc_origin m, long offset) {
    uint space = _CC_SPACE(given, m);
    if (space > _CC_LOCAL || !m.cells) return false;
    uint cell = _CC_CURRENT(_cc_cell_of(c, space, m, offset, 0));
    return __builtin_expect(cell >> 30 == _CC_WRITE && _cc_is_concurrent(cell, _cc_signature_in(c, space), c->item_bits), 0);
}

// A write that has been made. `differs` says that it has replaced another work-item's other value.
// Returns the cell of a racing write that it has let pass, or else zero.
_CC_CHECK uint _cc_write(private _cc_state *c, uint site, uint given, _cc_origin m, long offset, uint bytes, bool differs, bool is_stored) {
    uint space = _CC_SPACE(given, m), warp = _cc_warp(), passed = 0;
    _cc_mark(space, m, offset, bytes, is_stored);
    if (space <= _CC_LOCAL && m.cells) {
        _cc_signature s = _cc_signature_in(c, space);
        uint own = _CC_WRITE << 30 | (space == _CC_GLOBAL || is_stored ? _CC_FLAG : 0) | s.tag, raced = 0;
        for (uint n = 0; n < _CC_GRANULES(bytes, _CC_SHIFT(space)); n++) {
            _cc_cell cell = _cc_cell_of(c, space, m, offset, n);
#if _CC_IS_SEQUENTIAL
            uint old = *cell.in_global;
            *cell.in_global = own;
#else
            uint old = _CC_EITHER(cell, atomic_xchg(cell.in_local, own), atomic_xchg(cell.in_global, own));
#endif
            if (__builtin_expect(_cc_is_concurrent(old, s, c->item_bits), 0)) {
                if (old >> 30 != _CC_WRITE || differs) raced = old;
                else passed = old;
            }
        }
        if (__builtin_expect(raced, 0)) _cc_race(c, site, space, m, offset, _CC_WRITE, raced);
    }
    _cc_rejoin(warp);
    return passed;
}

// Two work-items may write at the same moment, so that neither sees the other's cell beforehand.
// One of them then finds that memory has not kept its value.
_CC_INLINE bool _cc_may_be_replaced(uint given, _cc_origin m) {
    return !_CC_IS_SEQUENTIAL && _CC_SPACE(given, m) <= _CC_LOCAL && m.cells;
}

// A compiler may find a value unequal to itself, as NVIDIA's does for the `abs` of the least `short`.
// So a cell must also show the other write.
_CC_CHECK void _cc_replaced(private _cc_state *c, uint site, uint given, _cc_origin m, long offset, uint passed) {
    uint space = _CC_SPACE(given, m), cell = passed ? passed : _CC_CURRENT(_cc_cell_of(c, space, m, offset, 0));
    if (_cc_is_concurrent(cell, _cc_signature_in(c, space), c->item_bits)) _cc_race(c, site, space, m, offset, _CC_WRITE, cell);
}

// An asynchronous copy, which the group shares. `stride` and `bytes` are those of one element.
_CC_INLINE bool _cc_copy(private _cc_state *c, uint site, uint space, _cc_origin m, long offset, ulong count, ulong stride, uint bytes, bool writes) {
    if (count == 0) return true;
    if (!_cc_inside(c, site, m, offset, (count - 1) * stride + bytes, 1, writes ? _CC_READ_ONLY : _CC_WRITE_ONLY)) return false;
    for (ulong n = c->item; writes && n < count; n += c->items) {
        _cc_mark(space, m, offset + n * stride, bytes, true);
        for (uint byte = 0; space == _CC_LOCAL && m.cells && byte < bytes; byte += 1u << _CC_LOCAL_SHIFT)
            _CC_ADD_BITS_AT_ONCE(_cc_cell_of(c, space, m, offset + n * stride + byte, 0), _CC_FLAG);
    }
    return true;
}

_CC_INLINE void _cc_advance(private _cc_state *c, uint site, private _cc_signature *s) {
    uint last = (1u << (s->group_shift - c->item_bits)) - 1;
    if ((s->tag >> c->item_bits & last) != last) s->tag += 1u << c->item_bits;
    else _cc_note(c, site, _CC_TOO_MANY_BARRIERS, 0, 0, 0);
}

// Before a barrier: no work-item of the group may have returned, or be on its way to.
_CC_INLINE void _cc_arrive(private _cc_state *c, uint site) {
    if (c->has_slab && (c->slab[_CC_LEFT] | c->slab[_CC_SOME_EXIT])) _cc_note(c, site, _CC_DIVERGENCE, 0, 0, 0);
}

// PoCL 3 can put a barrier into one arm of a branch, if that branch is all that follows another
// barrier or the condition that leads to one. So a load that must stay comes first in those places.
// The loads differ, so that the optimiser cannot merge those of two arms.
#define _CC_SPACER(c, type, n) (_CC_IS_SEQUENTIAL ? (void)((volatile global type *)((c)->log + 1))[n] : (void)0)

_CC_INLINE bool _cc_branch(private _cc_state *c, bool value) {
    if (value) return _CC_SPACER(c, uint, 0), true;
    return _CC_SPACER(c, uchar, 0), false;
}

// This follows a label's colon, and takes the labelled statement as its `else`.
#define _CC_LABEL(n) if (_CC_SPACER(_cc, uchar, 1 + (n) % 31), false) {} else

_CC_INLINE void _cc_pass(private _cc_state *c, uint site, uint flags) {
    _CC_SPACER(c, ushort, 0);
    c->barriers++, c->votes = 0;
    if (flags & CLK_LOCAL_MEM_FENCE) _cc_advance(c, site, &c->local_);
    if (flags & CLK_GLOBAL_MEM_FENCE && _CC_HAS_GLOBAL_BARRIERS) _cc_advance(c, site, &c->global_);
}

// A condition on which a barrier depends. It is compared before the branch, since a driver may
// take one work-item's branch for all. `is_exit` says that it decides only whether to return.
_CC_INLINE bool _cc_vote(private _cc_state *c, uint site, uint number, bool is_exit, bool value) {
    if (c->has_slab && c->barriers < 0xFFFF && c->votes < 64) {
        uint own = (c->barriers + 1) << 16 | c->votes << 10 | number << 1 | value;
        volatile _CC_SLAB uint *cell = c->slab + _CC_FIRST_VOTE + (number + c->votes++) % (_CC_VOTE_WORDS - _CC_FIRST_VOTE);
        if (*cell != own && (atomic_xchg(cell, own) ^ own) == 1) {
            if (is_exit) c->slab[_CC_SOME_EXIT] = 1;
            else _cc_note(c, site, _CC_DIVERGENCE, 0, 0, 0);
        }
    }
    return value;
}

_CC_INLINE void _cc_leave(private _cc_state *c) {
    if (!c->has_slab) return;
#if _CC_IS_SEQUENTIAL
    uint left = c->slab[_CC_LEFT]++;
#else
    uint left = atomic_inc(c->slab + _CC_LEFT);
#endif
    if (c->slot && left == c->items - 1) atomic_xchg(c->slot, 0);
}

#if _CC_HAS_UNEVEN_GROUPS
#define _CC_SIZE(axis) ((uint)get_enqueued_local_size(axis))
#else
#define _CC_SIZE(axis) ((uint)get_local_size(axis))
#endif

#if _CC_IS_SEQUENTIAL
// After a branch that may lead to a barrier, PoCL 7 can give the first work-item a stale global id.
_CC_INLINE size_t _cc_global_id(uint axis) {
    return get_group_id(axis) * _CC_SIZE(axis) + get_local_id(axis) + get_global_offset(axis);
}
#undef get_global_id
#define get_global_id _cc_global_id
#endif

// `slots` has the number of slabs, where their owners and the slabs start, and a slab's words. The
// kernel has already set a slab in local memory.
_CC_INLINE void _cc_enter(private _cc_state *c, global uint *log, uint4 slots) {
    c->log = log, c->slot = 0, c->has_slab = _CC_LOCAL_SLAB_WORDS > 0, c->barriers = c->votes = 0, c->wave = _CC_WAVE;
    c->group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    c->item = (get_local_id(2) * _CC_SIZE(1) + get_local_id(1)) * _CC_SIZE(0) + get_local_id(0);
    c->items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    c->item_bits = 32 - clz(_CC_SIZE(0) * _CC_SIZE(1) * _CC_SIZE(2) - 1);
    uint group_bits = 32 - clz((uint)(get_num_groups(0) * get_num_groups(1) * get_num_groups(2) - 1));
    // Groups may share a number, which can hide a race but never makes one up.
    uint interval_bits = _CC_HAS_GLOBAL_BARRIERS ? max(27 - (int)(c->item_bits + group_bits), 6) : 0;
    c->global_.group_shift = c->item_bits + interval_bits, c->local_.group_shift = 27;
    c->global_.tag = (c->group << c->global_.group_shift | c->item) & _CC_TAG, c->local_.tag = c->item;
    if (c->group == 0 && c->item == 0) {
        log[1] = _CC_SIZE(0), log[2] = _CC_SIZE(1), log[3] = _CC_SIZE(2), log[4] = get_num_groups(0), log[5] = get_num_groups(1);
        log[6] = get_global_offset(0), log[7] = get_global_offset(1), log[8] = get_global_offset(2);
        log[9] = get_work_dim(), log[10] = group_bits + c->global_.group_shift <= 27, log[11] = _CC_STAMP;
    }
#if _CC_LOCAL_SLAB_WORDS
    slots.w = _CC_LOCAL_SLAB_WORDS;
#elif _CC_HAS_SLABS
    // The groups that run at one time share a few slabs, so memory does not grow with the launch.
    volatile global uint *owners = log + slots.y;
    for (uint n = 0; c->item == 0 && n < 4 * slots.x; n++)
        if (atomic_cmpxchg(owners + (c->group + n) % slots.x * _CC_SLOT_WORDS, 0, c->group + 1) == 0) break;
    barrier(_CC_FENCES);
    for (uint n = 0, slot = c->group % slots.x; n < slots.x; n++, slot = slot + 1 == slots.x ? 0 : slot + 1) {
        if (owners[slot * _CC_SLOT_WORDS] == c->group + 1) {
            c->slot = owners + slot * _CC_SLOT_WORDS, c->slab = log + slots.z + slot * slots.w, c->has_slab = true;
            break;
        }
    }
    if (!c->has_slab) _cc_note(c, 0, _CC_NO_SLAB, 0, 0, 0);
#endif
#if _CC_HAS_SLABS
    uint dense = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    for (uint n = dense; c->has_slab && n < slots.w; n += c->items) c->slab[n] = 0;
    barrier(_CC_FENCES);
#endif
}

// `info` has a buffer's size, where its stored bytes and its cells start, and its flags. A shared
// allocation has no stored bytes, and that place says how far into it the pointer is.
_CC_INLINE _cc_origin _cc_buffer(private _cc_state *c, ulong base, uint id, uint4 info, global uchar *stored) {
    return _cc_object(stored ? base : base - info.y, info.x, id | info.w, info.z, stored ? stored + info.y : 0, 0);
}

// `start` is where it lies among the group's local memory.
_CC_INLINE _cc_origin _cc_local(private _cc_state *c, ulong base, uint id, uint size, uint start) {
    return _cc_object(base, size, id, c->has_slab ? _CC_VOTE_WORDS + (start >> _CC_LOCAL_SHIFT) : 0, 0, 0);
}
