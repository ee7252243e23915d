#include "load/queue.h"

void queue_init(struct queue *queue)
{
    *queue = (struct queue){0};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->filled, NULL);
    pthread_cond_init(&queue->emptied, NULL);
}

void queue_destroy(struct queue *queue)
{
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->filled);
    pthread_cond_destroy(&queue->emptied);
}

void queue_open(struct queue *queue, size_t most_bytes_out)
{
    pthread_mutex_lock(&queue->lock);
    queue->most_bytes_out = most_bytes_out;
    queue->closed = false;
    pthread_mutex_unlock(&queue->lock);
}

static bool has_room(const struct queue *queue, size_t bytes)
{
    return queue->waiting.piece_count == 0 &&
           (queue->bytes_out == 0 || queue->bytes_out + bytes <= queue->most_bytes_out);
}

bool queue_put(struct queue *queue, struct batch *batch)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopped && !has_room(queue, batch->bytes))
        pthread_cond_wait(&queue->emptied, &queue->lock);
    bool put = !queue->stopped;
    if (put) {
        queue->waiting = *batch;
        queue->bytes_out += batch->bytes;
        *batch = (struct batch){0};
        pthread_cond_signal(&queue->filled);
    }
    pthread_mutex_unlock(&queue->lock);
    return put;
}

bool queue_take(struct queue *queue, struct batch *batch)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->waiting.piece_count == 0 && !queue->closed)
        pthread_cond_wait(&queue->filled, &queue->lock);
    *batch = queue->waiting;
    queue->waiting = (struct batch){0};
    pthread_cond_broadcast(&queue->emptied);
    pthread_mutex_unlock(&queue->lock);
    return batch->piece_count > 0;
}

void queue_done(struct queue *queue, const struct batch *batch)
{
    pthread_mutex_lock(&queue->lock);
    queue->bytes_out -= batch->bytes;
    pthread_cond_broadcast(&queue->emptied);
    pthread_mutex_unlock(&queue->lock);
}

void queue_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->filled);
    pthread_mutex_unlock(&queue->lock);
}

void queue_stop(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->stopped = true;
    pthread_cond_broadcast(&queue->emptied);
    pthread_mutex_unlock(&queue->lock);
}
