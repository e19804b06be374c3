#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/// A point with a mass.
typedef struct {
    REAL3 at;    ///< Where it is.
    REAL3 speed; ///< How far it moves in one unit of time.
    REAL mass;   ///< In units that make the constant of gravity 1.
} Body;

/// Moves every body by one step. Their number must be a multiple of the work-group's size.
kernel void advance(global const Body *from, ///< The bodies before the step.
                    global Body *to,         ///< The bodies after it.
                    REAL dt,                 ///< The length of the step.
                    local Body *tile)        ///< One body for each work-item of a group.
{
    const size_t lane = get_local_id(0), lanes = get_local_size(0);
    Body body = from[get_global_id(0)];
    REAL3 pull = 0;
    for (size_t first = 0; first < get_global_size(0); first += lanes) {
        tile[lane] = from[first + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t i = 0; i < lanes; i++) {
            // The added constant softens close encounters, and a body's own pull is zero.
            const REAL3 towards = tile[i].at - body.at;
            const REAL square = dot(towards, towards) + 0.25f;
            pull += towards * (tile[i].mass / (square * sqrt(square)));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    body.speed += pull * dt;
    body.at += body.speed * dt;
    to[get_global_id(0)] = body;
}
