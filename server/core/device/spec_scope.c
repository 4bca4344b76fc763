/* How far a specification's words reach: to a die or a card, and to one peak or several. */
#include "spec_reader.h"

#include "gemmwatch/error.h"

#include <inttypes.h>

/* Whether the words say either. */
bool spec_take_granularity(SpecReader *reader, const char *words)
{
    bool is_die = spec_says(words, PER_DIE);
    bool is_card = !is_die && spec_says(words, PER_CARD);
    reader->says_per_die |= is_die;
    reader->says_per_card |= is_card;
    return is_die || is_card;
}

/* In "vector FP32 9T, FP16 18T" the word may head a list, so the next peak must say what it is. */
bool spec_check_list(SpecReader *reader, const char *words, GError **error)
{
    if (spec_says(words, SPARSE) && spec_says(words, WORD("all|both") "|均|都|全部") &&
        !spec_says(reader->heading, SPARSE)) {
        return error_invalid(error, "say sparse beside each peak that it is true of");
    }
    if (reader->list_answer != NULL && !spec_says(words, reader->list_answer)) {
        return error_invalid(error, "say whether this peak is of the same kind as the last; a list "
                                    "takes a colon, as in \"vector: FP32 9T, FP16 18T\"");
    }
    reader->list_answer = NULL;
    if (spec_says(words, "^[^0-9]*(?:" VECTOR ")") && !spec_says(reader->heading, VECTOR)) {
        reader->list_answer = VECTOR "|" MATRIX_UNIT;
    } else if (spec_says(words, "^[^0-9]*(?:" SPARSE ")") && !spec_says(words, DENSE) &&
               !spec_says(reader->heading, SPARSE) && spec_types_in(words) != 0) {
        reader->list_answer = SPARSE "|" DENSE;
    }
    return true;
}

/* "2 nodes, 16 cards" more often means 16 in all than 16 in each. */
static bool check_count(const Device *stated, LevelKind level, const char *text, GError **error)
{
    bool is_dies = level == LEVEL_DIES;
    int64_t size = stated->grid[level].size;
    int64_t outer_size = stated->grid[level - 1].size;
    bool may_be_total = outer_size > 1 && size > (is_dies ? 2 : 8) && size % outer_size == 0;
    return !may_be_total ||
           spec_says(text, is_dies ? "(?:per |/ ?)card|[每单]卡"
                                   : "(?:per |/ ?)(?:node|server)|[每单]个?(?:节点|机|台)") ||
           error_invalid(error,
                         "%" PRId64 " %s may be all of them; write \"%" PRId64 " %s per %s\", or "
                         "however many each has",
                         size, level_kind_names[level], size / outer_size, level_kind_names[level],
                         is_dies ? "card" : "node");
}

bool spec_settle_scope(SpecReader *reader, const char *text, GError **error)
{
    DeviceSpec *spec = reader->spec;
    if (reader->says_per_die && reader->says_per_card) {
        return error_invalid(error, "some of this is per die and some per card; give every figure "
                                    "for the one that a run uses");
    }
    spec->states_granularity = reader->says_per_die || reader->says_per_card;
    spec->stated->is_die = reader->says_per_die;
    return spec->states_whole_grid || (check_count(spec->stated, LEVEL_CARDS, text, error) &&
                                       check_count(spec->stated, LEVEL_DIES, text, error));
}
