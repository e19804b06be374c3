#ifndef T
#define T ulong
#endif
#ifndef ELEMENT
#define ELEMENT float
#endif
#ifndef COUNT
#define COUNT ulong
#endif
#ifndef MEMBERS
#define MEMBERS int length; float scale;
#endif

typedef COUNT count_t;
typedef struct { MEMBERS } Span;
struct Tagged { union { int bits; float real; }; };
typedef enum { LOW, HIGH } Level;
typedef float2 pair_t;

kernel void take(global ELEMENT *out, T number, count_t count, global const Span *spans)
{
    *out = 1;
}

kernel void others(global struct Tagged *tagged, Level level, pair_t pair, unsigned int number,
                   constant float (*rows)[4], local void *scratch, global uchar16 *bytes)
{
    tagged->bits = level;
}
