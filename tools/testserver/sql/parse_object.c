/* Statements about schemas, views, triggers, principals and permissions. */
#include "sql/parser.h"

/* Called with the statement's first two words behind the parser. */
static void require_own_batch(struct parser *parser)
{
    if (parser->token - 2 != parser->first)
        parser_fail(parser, MESSAGE_NOT_FIRST_IN_BATCH,
                    "'CREATE %s' must be the first statement in a query batch.", parser->token[-1].text);
}

static void expect_end_of_batch(struct parser *parser)
{
    parser_accept(parser, ";");
    parser_take(parser, TOKEN_END);
}

void parse_create_schema(struct parser *parser, struct statement *statement)
{
    require_own_batch(parser);
    statement->text = parse_identifier(parser);
    if (parser_accept(parser, "AUTHORIZATION"))
        parse_identifier(parser);
    expect_end_of_batch(parser);
}

void parse_create_view(struct parser *parser, struct statement *statement)
{
    require_own_batch(parser);
    statement->name = parse_name(parser);
    if (parser_sees(parser, "("))
        statement->list = parse_column_names(parser);
    parser_expect(parser, "AS");
    statement->query = parse_query(parser);
    expect_end_of_batch(parser);
}

void parse_create_trigger(struct parser *parser, struct statement *statement)
{
    require_own_batch(parser);
    statement->name = parse_name(parser);
    parser_expect(parser, "ON");
    statement->other = parse_name(parser);
    PARSER_EXPECT_ANY(parser, "AFTER INSERT AS", "FOR INSERT AS");
    statement->text = parser->token->start;
    parse_statements(parser);
}

void parse_create_login(struct parser *parser, struct statement *statement)
{
    statement->name = parse_name(parser);
    parser_expect(parser, "WITH PASSWORD =");
    statement->text =
        parser_take(parser, parser_sees_kind(parser, TOKEN_STRING) ? TOKEN_STRING : TOKEN_WIDE_STRING);
    PARSER_ACCEPT_ANY(parser, ", CHECK_POLICY = OFF", ", CHECK_POLICY = ON");
}

void parse_create_user(struct parser *parser, struct statement *statement)
{
    statement->name = parse_name(parser);
    statement->text = PARSER_ACCEPT_ANY(parser, "FOR LOGIN", "FROM LOGIN") ? parse_identifier(parser)
                                                                           : statement->name.object;
}

static struct expression *parse_permission(struct parser *parser)
{
    const char *name =
        PARSER_EXPECT_ANY(parser, "SELECT", "INSERT", "UPDATE", "DELETE", "ALTER", "CONTROL", "REFERENCES",
                          "EXECUTE", "CREATE TABLE", "CREATE VIEW", "CREATE SCHEMA", "CREATE TYPE",
                          "VIEW DEFINITION", "VIEW SERVER STATE", "VIEW DATABASE STATE", "CONNECT");

    return parser_new_expression(parser, EXPRESSION_COLUMN, name, NULL, NULL);
}

void parse_permit(struct parser *parser, struct statement *statement)
{
    const char *verb = parser->token[-1].text;

    statement->granted = collation_same_name(verb, "GRANT")  ? CHOICE_YES
                         : collation_same_name(verb, "DENY") ? CHOICE_NO
                                                             : CHOICE_UNSTATED;
    statement->list = parse_list(parser, parse_permission);
    if (parser_accept(parser, "ON")) {
        if (!parser_accept(parser, "DATABASE ::"))
            statement->securable = parser_accept(parser, "SCHEMA ::") ? SECURABLE_SCHEMA : SECURABLE_TABLE;
        parser_accept(parser, "OBJECT ::");
        statement->name = parse_name(parser);
    }
    PARSER_EXPECT_ANY(parser, "TO", "FROM");
    statement->text = parse_identifier(parser);
}

/* Joining a fixed role is read as a grant of that role's permissions. */
void parse_alter_role(struct parser *parser, struct statement *statement)
{
    static const char *const roles[][2] = {
        {"db_owner", "CONTROL"},
        {"db_datareader", "SELECT"},
        {"db_datawriter", "INSERT, UPDATE, DELETE"},
        {"db_ddladmin", "ALTER, REFERENCES, CREATE TABLE, CREATE VIEW, CREATE SCHEMA, CREATE TYPE"},
    };
    const char *role = parse_identifier(parser);

    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (collation_same_name(role, roles[i][0])) {
            struct parser permissions = parser_start(roles[i][1], parser->arena, parser->error);

            statement->list = parse_list(&permissions, parse_permission);
        }
    if (!statement->list)
        parser_fail(parser, MESSAGE_UNKNOWN_PRINCIPAL,
                    "Cannot alter the role '%s', because it does not exist or you do not have permission.",
                    role);
    parser_expect(parser, "ADD MEMBER");
    statement->granted = CHOICE_YES;
    statement->text = parse_identifier(parser);
}

void parse_drop_index(struct parser *parser, struct statement *statement)
{
    statement->text = parse_identifier(parser);
    parser_expect(parser, "ON");
    statement->name = parse_name(parser);
}

void parse_alter_index(struct parser *parser, struct statement *statement)
{
    parse_drop_index(parser, statement);
    statement->is_on = strcmp(PARSER_EXPECT_ANY(parser, "REBUILD", "DISABLE"), "REBUILD") == 0;
}

void parse_drop(struct parser *parser, struct statement *statement)
{
    static const char *const words[] = {
        [SECURABLE_SCHEMA] = "SCHEMA",   [SECURABLE_TABLE] = "TABLE", [SECURABLE_VIEW] = "VIEW",
        [SECURABLE_TRIGGER] = "TRIGGER", [SECURABLE_TYPE] = "TYPE",   [SECURABLE_LOGIN] = "LOGIN",
        [SECURABLE_USER] = "USER",
    };

    for (size_t i = SECURABLE_SCHEMA; i < COUNT_OF(words) && !statement->securable; i++)
        if (parser_accept(parser, words[i]))
            statement->securable = i;
    if (!statement->securable)
        parser_reject(parser);
    statement->if_exists = parser_accept(parser, "IF EXISTS");
    statement->name = parse_name(parser);

    /* Several names make a block of several statements. */
    if (!parser_sees(parser, ","))
        return;

    struct statement *last = ARENA_NEW(parser->arena, struct statement);
    *last = *statement;
    statement->kind = STATEMENT_BLOCK;
    for (statement->body = last; parser_accept(parser, ","); last = last->next) {
        struct statement *another = ARENA_NEW(parser->arena, struct statement);

        *another = *last;
        another->name = parse_name(parser);
        last->next = another;
    }
}
