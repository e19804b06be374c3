#pragma once

#define WIDTH (2 * RADIUS + 1)
