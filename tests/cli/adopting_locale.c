/* For LD_PRELOAD: a library that adopts the environment's locale, as Xlib's users and GTK do, on loading and later. */
#include <dlfcn.h>
#include <locale.h>
#include <semaphore.h>

__attribute__((constructor)) static void adopt(void)
{
    setlocale(LC_ALL, "");
}

/* Opening any input calls this. */
int sem_init(sem_t *semaphore, int shared, unsigned value)
{
    adopt();
    return ((int (*)(sem_t *, int, unsigned))dlsym(RTLD_NEXT, "sem_init"))(semaphore, shared, value);
}
