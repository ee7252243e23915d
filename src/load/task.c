#include "load/task.h"

#include "azure/url.h"
#include "base/text.h"

__attribute__((format(printf, 2, 0))) static void append_printable(struct buffer *out, const char *format,
                                                                   va_list arguments)
{
    struct buffer raw = {0};

    buffer_vprintf(&raw, format, arguments);
    text_append_printable(out, buffer_slice(&raw), SIZE_MAX);
    buffer_free(&raw);
}

void task_note(struct task *task, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;

    if (!task->observer.message || task->settings->quiet)
        return;
    va_start(arguments, format);
    append_printable(&line, format, arguments);
    va_end(arguments);
    url_hide_signatures(&line);
    pthread_mutex_lock(&task->observer_lock);
    task->observer.message(task->observer.context, buffer_text(&line));
    pthread_mutex_unlock(&task->observer_lock);
    buffer_free(&line);
}

void task_show_progress(struct task *task, const struct parbcp_progress *progress)
{
    if (!task->observer.progress || task->settings->quiet)
        return;
    pthread_mutex_lock(&task->observer_lock);
    task->observer.progress(task->observer.context, progress);
    pthread_mutex_unlock(&task->observer_lock);
}

void task_summarize(struct task *task, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    append_printable(&task->summary, format, arguments);
    va_end(arguments);
    buffer_append_byte(&task->summary, '\n');
}
