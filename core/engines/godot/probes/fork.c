/* Lets a headless Godot fork itself between frames. It is built with the toolchain and preloaded.

   GDScript cannot call C, so the calls are OS.get_environment() of these names:
     "@started"  The engine has started. Threads and open files from now on are the game's own.
     "@fork"     As fork(2), but -1 where the copy would not be exact.
     "@resume"   In a copy, starts the engine's threads again. A copy that only forks needs none.

   Only the caller survives a fork. The engine's own threads are loops that wait for work, and
   between frames they hold no lock and no task, so in a copy they can simply begin again. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_THREADS 64
#define MAX_PAUSES 20000 /* Of a tenth of a millisecond, for the threads to come to rest. */
#define NEXT(name) static __typeof__(name) *next; if (!next) next = dlsym(RTLD_NEXT, #name)

static struct thread {
    void *(*run)(void *);
    void *argument;
    pthread_cond_t *_Atomic waits_on;
    atomic_bool has_waited, is_done;
} engine_threads[MAX_THREADS];
static __thread struct thread *self;
static atomic_int engine_count, game_threads, wake_ups;
static int engine_files;
static bool started, is_copy, is_restless;

static void *run_engine_thread(void *thread) {
    self = thread;
    void *result = self->run(self->argument);
    self->is_done = true;
    return result;
}

int pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*run)(void *), void *argument) {
    NEXT(pthread_create);
    if (run == run_engine_thread) return next(id, how, run, argument);
    if (started || engine_count == MAX_THREADS) {
        game_threads++;
        return next(id, how, run, argument);
    }
    struct thread *thread = &engine_threads[engine_count++];
    thread->run = run;
    thread->argument = argument;
    return next(id, how, run_engine_thread, thread);
}

int pthread_join(pthread_t id, void **result) {
    NEXT(pthread_join);
    int error = next(id, result);
    if (started && !error) game_threads--;
    return error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    NEXT(pthread_cond_wait);
    if (!self) return next(condition, mutex);
    self->has_waited = true;
    self->waits_on = condition;
    int error = next(condition, mutex);
    self->waits_on = NULL;
    wake_ups++;
    return error;
}

/* The one engine thread that sleeps instead of waiting mixes sound for nobody, by the real clock.
   It is stopped for good. */
int nanosleep(const struct timespec *length, struct timespec *left) {
    NEXT(nanosleep);
    if (self && !self->has_waited)
        for (self->is_done = true;;) pause();
    return next(length, left);
}

static int count_entries(const char *folder, bool (*counts)(const char *)) {
    int count = 0;
    DIR *entries = opendir(folder);
    for (struct dirent *entry; entries && (entry = readdir(entries));)
        count += !counts || counts(entry->d_name);
    if (entries) closedir(entries);
    return count;
}

static bool is_other_awake(const char *task) {
    char text[400];
    if (!atoi(task) || atoi(task) == getpid()) return false;
    snprintf(text, sizeof text, "/proc/self/task/%s/stat", task);
    FILE *file = fopen(text, "r");
    bool awake = file && fgets(text, sizeof text, file) && strrchr(text, ')')[2] != 'S';
    if (file) fclose(file);
    return awake;
}

/* One thread may wake another while they are looked at, so none may have woken meanwhile. */
static bool is_at_rest(void) {
    int before = wake_ups;
    for (int i = 0; i < engine_count; i++)
        if (!engine_threads[i].waits_on && !engine_threads[i].is_done) return false;
    return !count_entries("/proc/self/task", is_other_awake) && before == wake_ups;
}

static int fork_game(void) {
    /* A copy would share the game's open files and sockets, and lack its threads. */
    if (game_threads || count_entries("/proc/self/fd", NULL) != engine_files) return -1;
    for (int pauses = 0; !is_restless && !is_at_rest(); usleep(100))
        is_restless = ++pauses == MAX_PAUSES;
    if (is_restless) return -1;
    while (waitpid(-1, NULL, WNOHANG) > 0) {} /* Earlier copies that have ended. */
    int child = fork();
    is_copy |= child == 0;
    return child;
}

static void resume(void) {
    pthread_t id;
    for (int i = 0; i < engine_count; i++) /* They would still count the lost threads as waiting. */
        if (engine_threads[i].waits_on) pthread_cond_init(engine_threads[i].waits_on, NULL);
    for (int i = 0; i < engine_count; i++)
        if (atomic_exchange(&engine_threads[i].waits_on, NULL))
            if (pthread_create(&id, NULL, run_engine_thread, &engine_threads[i])) _exit(1);
    is_copy = false;
}

char *getenv(const char *name) {
    static char answer[16];
    if (!strcmp(name, "@fork")) return sprintf(answer, "%d", fork_game()), answer;
    if (!strcmp(name, "@resume") && is_copy) resume();
    if (!strcmp(name, "@started")) {
        started = true;
        engine_files = count_entries("/proc/self/fd", NULL);
    }
    return secure_getenv(name);
}
