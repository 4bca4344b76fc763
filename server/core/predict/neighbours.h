/* The nearest of many points, by a k-d tree. */
#ifndef CORE_PREDICT_NEIGHBOURS_H
#define CORE_PREDICT_NEIGHBOURS_H

#include <glib.h>

enum {
    DIMENSIONS = 24,
    NEIGHBOURS_MAX = 24,
};

/* Coordinates that are not used are 0. */
typedef struct {
    float at[DIMENSIONS];
    guint number; /* the caller's */
    guint axis;   /* on which the tree splits here */
} Point;

/* The nearest first. */
typedef struct {
    guint count;
    const Point *points[NEIGHBOURS_MAX];
    float squared_distances[NEIGHBOURS_MAX];
} Neighbours;

float points_squared_distance(const Point *left, const Point *right);

/* Puts the points in the order that the search needs. */
void neighbours_arrange(Point *points, guint count);

/* A target that is one of the points is not its own neighbour. */
Neighbours neighbours_find(const Point *points, guint count, const Point *target);

#endif
