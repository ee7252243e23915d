#include "data/message.h"

#include <stdio.h>

#include "base/slice.h"

struct traits {
    int number;
    int severity;
    enum message_reach reach;
};

/* An error that is not listed has severity 16 and ends only its statement. */
static const struct traits known[] = {
    {MESSAGE_SYNTAX, 15, REACH_BATCH},
    {MESSAGE_UNDECLARED_VARIABLE, 15, REACH_BATCH},
    {MESSAGE_UNKNOWN_FUNCTION, 15, REACH_BATCH},
    {MESSAGE_NOT_A_CONDITION, 15, REACH_BATCH},
    {MESSAGE_INVALID_COLUMN, 16, REACH_BATCH},
    {MESSAGE_INVALID_OBJECT, 16, REACH_BATCH},
    {MESSAGE_AMBIGUOUS_COLUMN, 16, REACH_BATCH},
    {MESSAGE_VALUE_COUNT, 16, REACH_BATCH},
    {MESSAGE_NOT_GROUPED, 16, REACH_BATCH},
    {MESSAGE_OBJECT_EXISTS, 16, REACH_BATCH},
    {MESSAGE_PERMISSION_DENIED, 14, REACH_STATEMENT},
    {MESSAGE_DATABASE_PERMISSION, 14, REACH_BATCH},
    {MESSAGE_DUPLICATE_IN_INDEX, 14, REACH_STATEMENT},
    {MESSAGE_DUPLICATE_KEY, 14, REACH_STATEMENT},
    {MESSAGE_CANNOT_DROP, 11, REACH_STATEMENT},
    {MESSAGE_CANNOT_OPEN_DATABASE, 11, REACH_BATCH},
    {MESSAGE_LOGIN_FAILED, 14, REACH_BATCH},
    {MESSAGE_NOT_A_DATE, 16, REACH_TRANSACTION},
    {MESSAGE_NOT_AN_INTEGER, 16, REACH_TRANSACTION},
    {MESSAGE_NOT_A_NUMBER, 16, REACH_TRANSACTION},
    {MESSAGE_NOT_A_GUID, 16, REACH_TRANSACTION},
    {MESSAGE_INVALID_XML, 16, REACH_TRANSACTION},
    {MESSAGE_INVALID_JSON, 16, REACH_TRANSACTION},
    {MESSAGE_NESTING_LIMIT, 16, REACH_TRANSACTION},
    {MESSAGE_ENDED_IN_TRIGGER, 16, REACH_TRANSACTION},
    {MESSAGE_DEADLOCK, 13, REACH_TRANSACTION},
    {MESSAGE_BULK_LENGTH, 17, REACH_TRANSACTION},
    {MESSAGE_BULK_TYPE, 16, REACH_TRANSACTION},
    {MESSAGE_BULK_VALUE, 16, REACH_TRANSACTION},
    {MESSAGE_BULK_CHUNKS, 16, REACH_TRANSACTION},
    {MESSAGE_BULK_ENDS_EARLY, 21, REACH_TRANSACTION},
    {MESSAGE_BULK_NO_METADATA, 21, REACH_TRANSACTION},
    {MESSAGE_BULK_ODD_LENGTH, 21, REACH_TRANSACTION},
    {MESSAGE_PROTOCOL, 20, REACH_TRANSACTION},
    {MESSAGE_DATABASE_UNAVAILABLE, 20, REACH_TRANSACTION},
};

static struct traits traits_of(int number)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].number == number)
            return known[i];
    return (struct traits){number, SEVERITY_ERROR, REACH_STATEMENT};
}

bool message_vraise(struct error *error, int number, const char *format, va_list arguments)
{
    error->kind = ERROR_SERVER;
    error->number = number;
    error->severity = traits_of(number).severity;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    return false;
}

bool message_raise(struct error *error, int number, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    message_vraise(error, number, format, arguments);
    va_end(arguments);
    return false;
}

enum message_reach message_reach(int number)
{
    return traits_of(number).reach;
}
