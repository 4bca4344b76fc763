/* Preloaded, it reports each position that is asked of a list, since cJSON walks all the way there.
 */
#include <cjson/cJSON.h>
#include <stdio.h>

cJSON *cJSON_GetArrayItem(const cJSON *array, int index)
{
    fprintf(stderr, "walked to item %d\n", index);
    cJSON *item = array != NULL && index >= 0 ? array->child : NULL;
    for (; item != NULL && index > 0; index--) {
        item = item->next;
    }
    return item;
}
