/* Largest input first, each to the share that is lightest so far. */
#include "source/share.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/memory.h"

struct candidate {
    const struct input *input;
    size_t position;
};

/* The folder comes last, since machines may mount it in different places. */
static int compare_candidates(const void *left_item, const void *right_item)
{
    const struct input *left = ((const struct candidate *)left_item)->input;
    const struct input *right = ((const struct candidate *)right_item)->input;
    int order = strcmp(basename(left->name), basename(right->name));

    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return order ? order : strcmp(left->name, right->name);
}

static unsigned lightest(const uint64_t *weights, unsigned count)
{
    unsigned found = 0;

    for (unsigned i = 1; i < count; i++)
        found = weights[i] < weights[found] ? i : found;
    return found;
}

static void choose(const struct inputs *inputs, unsigned index, unsigned count, bool *kept,
                   struct digest *listing)
{
    struct candidate *candidates = memory_zeroed(inputs->count, sizeof *candidates);
    uint64_t *weights = memory_zeroed(count, sizeof *weights);
    struct buffer list = {0};

    for (size_t i = 0; i < inputs->count; i++)
        candidates[i] = (struct candidate){&inputs->items[i], i};
    qsort(candidates, inputs->count, sizeof *candidates, compare_candidates);
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = candidates[i].input;
        unsigned share = lightest(weights, count);

        weights[share] += input->size;
        kept[candidates[i].position] = share == index;
        buffer_printf(&list, "%" PRIu64 " %s/", input->size, basename(input->name));
    }
    *listing = digest_of(buffer_slice(&list));
    buffer_free(&list);
    free(weights);
    free(candidates);
}

bool share_keep(struct inputs *inputs, unsigned index, unsigned count, struct digest *listing,
                struct error *error)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].kind == INPUT_PIPE)
            return error_set(error, ERROR_USAGE,
                             "%s: --shard shares out files, and this is a pipe; give each machine its own "
                             "pipe, without --shard",
                             inputs->items[i].name);
    }

    bool *kept = memory_zeroed(inputs->count, sizeof *kept);
    choose(inputs, index, count, kept, listing);
    inputs_keep(inputs, kept);
    free(kept);
    return true;
}
