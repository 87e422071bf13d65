#include "video/clock.h"
