// What SqlBulkCopy needs to load text: a reader that splits records and parses each field to its column's
// type. It parses from spans, so that only text columns cost a string. Rows that do not parse are skipped.
using System;
using System.Collections.Generic;
using System.Data;
using System.Globalization;
using System.IO;
using System.Text;

public sealed class DelimitedReader : IDataReader
{
    delegate object Parser(ReadOnlySpan<char> text);

    static readonly CultureInfo Plain = CultureInfo.InvariantCulture;
    readonly IEnumerator<string> records;
    readonly Parser[] parsers;
    readonly object[] row;
    readonly char delimiter;
    readonly bool quoted;

    public DelimitedReader(string[] files, string[] types, char delimiter, bool quoted, bool db2Dates)
    {
        this.delimiter = delimiter;
        this.quoted = quoted;
        records = Records(files).GetEnumerator();
        parsers = Array.ConvertAll(types, type => ParserFor(type.Split('(')[0], db2Dates));
        row = new object[types.Length];
    }

    static Parser ParserFor(string type, bool db2Dates) => type switch
    {
        "smallint" => text => short.Parse(text, Plain),
        "int" => text => int.Parse(text, Plain),
        "bigint" => text => long.Parse(text, Plain),
        "decimal" => text => decimal.Parse(text, Plain),
        "real" => text => float.Parse(text, Plain),
        "float" => text => double.Parse(text, Plain),
        "date" when db2Dates => text => DateTime.ParseExact(text, "yyyyMMdd", Plain),
        "date" => text => DateOnly.ParseExact(text, "O", Plain).ToDateTime(default),
        "datetime2" => text => DateTime.ParseExact(text, "yyyy-MM-dd-HH.mm.ss.ffffff", Plain),
        _ => text => text.ToString(),
    };

    IEnumerable<string> Records(string[] files)
    {
        foreach (string file in files)
        {
            using var lines = new StreamReader(file, Encoding.UTF8, false, 1 << 16);
            while (lines.ReadLine() is string record)
            {
                while (quoted && record.AsSpan().Count('"') % 2 == 1)
                    record += "\n" + (lines.ReadLine() ?? throw new EndOfStreamException(file));
                yield return record;
            }
        }
    }

    ReadOnlySpan<char> NextField(string record, ref int position)
    {
        ReadOnlySpan<char> rest = record.AsSpan(position);
        if (!quoted || !rest.StartsWith('"'))
        {
            int end = rest.IndexOf(delimiter);
            position += end + 1;
            return end < 0 ? rest : rest[..end];
        }

        int length = 0;
        do
            length += rest[(length + 1)..].IndexOf('"') + 2;
        while (length < rest.Length && rest[length] == '"');
        position += length + 1;
        ReadOnlySpan<char> inside = rest[1..(length - 1)];
        return inside.Contains('"') ? inside.ToString().Replace("\"\"", "\"") : inside;
    }

    bool Parse(string record)
    {
        try
        {
            for (int column = 0, position = 0; column < row.Length; column++)
            {
                ReadOnlySpan<char> field = NextField(record, ref position);
                row[column] = field.IsEmpty ? DBNull.Value : parsers[column](field);
            }
            return true;
        }
        catch (FormatException)
        {
            return false;
        }
    }

    public bool Read()
    {
        while (records.MoveNext())
        {
            if (Parse(records.Current))
                return true;
        }
        return false;
    }

    public int FieldCount => row.Length;
    public object GetValue(int column) => row[column];
    public void Dispose() => records.Dispose();

    // The rest of the interface, which SqlBulkCopy does not call.
    static Exception Unused => new NotSupportedException();
    public object this[int i] => throw Unused;
    public object this[string name] => throw Unused;
    public int Depth => throw Unused;
    public bool IsClosed => throw Unused;
    public int RecordsAffected => throw Unused;
    public void Close() => throw Unused;
    public bool NextResult() => throw Unused;
    public DataTable GetSchemaTable() => throw Unused;
    public int GetOrdinal(string name) => throw Unused;
    public int GetValues(object[] values) => throw Unused;
    public bool IsDBNull(int i) => throw Unused;
    public string GetName(int i) => throw Unused;
    public string GetDataTypeName(int i) => throw Unused;
    public Type GetFieldType(int i) => throw Unused;
    public IDataReader GetData(int i) => throw Unused;
    public bool GetBoolean(int i) => throw Unused;
    public byte GetByte(int i) => throw Unused;
    public char GetChar(int i) => throw Unused;
    public short GetInt16(int i) => throw Unused;
    public int GetInt32(int i) => throw Unused;
    public long GetInt64(int i) => throw Unused;
    public float GetFloat(int i) => throw Unused;
    public double GetDouble(int i) => throw Unused;
    public decimal GetDecimal(int i) => throw Unused;
    public string GetString(int i) => throw Unused;
    public Guid GetGuid(int i) => throw Unused;
    public DateTime GetDateTime(int i) => throw Unused;
    public long GetBytes(int i, long from, byte[] into, int at, int count) => throw Unused;
    public long GetChars(int i, long from, char[] into, int at, int count) => throw Unused;
}
