// Stands in for RCCL on top of the stand-in for HIP. It exchanges nothing: it logs each call to the
// file RCCL_STAND_IN_LOG, goes wrong as RCCL_STAND_IN_FAULT says, and aborts on a use after free.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int hipGetDevice(int *);
int hipLaunchHostFunc(void *, void (*)(void *), void *);
int hipMemcpyAsync(void *, const void *, size_t, int, void *);

typedef struct { char bytes[128]; } Id;
typedef struct { int rank; atomic_int is_aborted, is_freed, is_stuck; } Comm;

static _Thread_local int depth;
static _Thread_local Comm *blocked, *doomed;

static int fault_is(const char *name) {
    const char *fault = getenv("RCCL_STAND_IN_FAULT");
    return fault && !strcmp(fault, name);
}

static Comm *live(Comm *comm) {
    if (comm->is_freed) abort();
    return comm;
}

static int note(const Comm *comm, const char *format, ...) {
    FILE *log = fopen(getenv("RCCL_STAND_IN_LOG"), "a");
    int device = -1;
    va_list arguments;
    // As in RCCL, an abort must not need HIP, where another thread may be stuck.
    if (!comm->is_aborted) hipGetDevice(&device);
    va_start(arguments, format);
    fprintf(log, "rank %d on %d: ", comm->rank, device);
    vfprintf(log, format, arguments);
    fprintf(log, "\n");
    va_end(arguments);
    return fclose(log);
}

static void wait_for_abort(void *comm) {
    while (!((Comm *)comm)->is_aborted) usleep(1000);
}

static int start(Comm *comm, void *stream) {
    if (!depth) abort();
    if (fault_is("call")) blocked = live(comm);
    if (fault_is("kernel") || fault_is("network")) {
        live(comm)->is_stuck = 1;
        return hipLaunchHostFunc(stream, wait_for_abort, comm);
    }
    return fault_is("refusal") ? 5 : 0;
}

int ncclGetVersion(int *version) { return *version = VERSION, 0; }
const char *ncclGetErrorString(int code) { return code == 6 ? "remote error" : "invalid usage"; }
const char *ncclGetLastError(Comm *comm) { return "the stand-in says so"; }
int ncclGetUniqueId(Id *id) { return memset(id, 'i', 127), id->bytes[127] = 'z', 0; }
int ncclGroupStart(void) { return depth++, 0; }

int ncclGroupEnd(void) {
    Comm *waiting = blocked;
    if (--depth) return 0;
    if (doomed) doomed->is_freed = 1;
    blocked = doomed = NULL;
    if (!waiting) return 0;
    wait_for_abort(waiting);
    usleep(200000);
    return live(waiting), 3;
}

int ncclCommInitRank(Comm **comm, int size, Id id, int rank) {
    *comm = calloc(1, sizeof(Comm));
    (*comm)->rank = rank;
    if (fault_is("join")) blocked = *comm;
    return note(*comm, "init of %d by %c%c", size, id.bytes[0], id.bytes[127]);
}

int ncclCommGetAsyncError(Comm *comm, int *code) {
    return *code = live(comm)->is_stuck && fault_is("network") ? 6 : 0, 0;
}

int ncclCommAbort(Comm *comm) {
    live(comm)->is_aborted = 1;
    if (depth) doomed = comm; else comm->is_freed = 1;
    return note(comm, "abort");
}

int ncclCommDestroy(Comm *comm) {
    live(comm)->is_freed = 1;
    return note(comm, "destroy");
}

// It copies 4-byte elements, which shows where in the stream it ran.
int ncclAllReduce(void *from, void *to, size_t count, int type, int op, Comm *comm, void *stream) {
    note(comm, "all_reduce %p %p %zu type %d op %d on %p", from, to, count, type, op, stream);
    if (type == 3 && from != to) hipMemcpyAsync(to, from, 4 * count, 4, stream);
    return start(comm, stream);
}

int ncclReduce(void *from, void *to, size_t count, int type, int op, int root, Comm *comm, void *stream) {
    note(comm, "reduce %p %p %zu type %d op %d root %d on %p", from, to, count, type, op, root, stream);
    return start(comm, stream);
}

int ncclReduceScatter(void *from, void *to, size_t count, int type, int op, Comm *comm, void *stream) {
    note(comm, "reduce_scatter %p %p %zu type %d op %d on %p", from, to, count, type, op, stream);
    return start(comm, stream);
}

int ncclBroadcast(void *from, void *to, size_t count, int type, int root, Comm *comm, void *stream) {
    note(comm, "broadcast %p %p %zu type %d root %d on %p", from, to, count, type, root, stream);
    return start(comm, stream);
}

int ncclAllGather(void *from, void *to, size_t count, int type, Comm *comm, void *stream) {
    note(comm, "all_gather %p %p %zu type %d on %p", from, to, count, type, stream);
    return start(comm, stream);
}

int ncclSend(void *from, size_t count, int type, int peer, Comm *comm, void *stream) {
    note(comm, "send %p %zu type %d peer %d on %p", from, count, type, peer, stream);
    return start(comm, stream);
}

int ncclRecv(void *to, size_t count, int type, int peer, Comm *comm, void *stream) {
    note(comm, "receive %p %zu type %d peer %d on %p", to, count, type, peer, stream);
    return start(comm, stream);
}
