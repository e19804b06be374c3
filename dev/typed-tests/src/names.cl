// Names and comments that mean something else in Rust.

/* A comment with `code`, [a link], <b>HTML</b>, https://example.org and a test:

   ```
   panic!();
   ```
       panic!();
*/
typedef struct Tag {
    int type; // Rust's keyword
    int self, self_, crate, _, gen, new, None, SOURCE, _padding, a$b, größe;
    char Self;
} Option, Other;

typedef struct { uint value; } u32;
typedef struct { char first; u32 second; } str;
typedef struct { int clone; } Default;
typedef struct { float x; } Form;
typedef struct { float x; } F;
typedef struct { float x; } S;
typedef struct { float x; } clcheck;
typedef struct { float x; } core;
typedef struct { float x; } sealed;
typedef struct { float x; } Result;
typedef struct { float x; } Step;
typedef struct { float x; } match;
typedef enum { new, Self, fn = -2 } value;
typedef union { int x, from_x, set_x, clone, bytes; uchar type[5]; } Only;

typedef struct {
    char kind;
    struct { short a; long b; };
    union { int whole; struct { short low, high; }; };
    struct { float u, v; } pair;
    enum { OFF, ON } state;
    uchar many[100];
} Nested;

kernel void step_(Option type, global int *self, value sink, S s) {
    self[0] = type.type + type.Self + type.größe + sink + (int)s.x;
}

kernel void self(void) {}

kernel void kinds(global void *any, local void *bytes, local float3 *tile, constant str *table,
                  read_only image2d_t flat, read_only image3d_t deep, sampler_t sampler) {}
