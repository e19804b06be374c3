typedef enum { ROCK, ICE } Kind;
typedef struct { float3 at; float3 speed; Kind kinds[4]; } Body;

kernel void shade(global REAL *out, global const Body *bodies, ulong stride, local int *tile)
{
    out[get_global_id(0) * stride] = bodies ? bodies->at.x : 0;
}
