typedef struct {
    REAL3 at;
    REAL mass;
    char flag;
} Body;

typedef struct {
    int count;
    Body bodies[2];
} Pair;

typedef struct { int x, y; } Cell;
