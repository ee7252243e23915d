# Sends each table's rows with SqlBulkCopy. .NET parses the values, so nothing here comes from parbcp.
param([string] $Folder)
$ErrorActionPreference = 'Stop'
[cultureinfo]::CurrentCulture = [cultureinfo]::InvariantCulture

function ConvertTo-Value([string] $Type, [string] $Text) {
    if ($Text -eq '') { return [DBNull]::Value }
    switch -Regex ($Type) {
        '^bit' { return $Text -eq '1' }
        '^\w*int ' { return [long]::Parse($Text) }
        '^(decimal|numeric)' { return [System.Data.SqlTypes.SqlDecimal]::Parse($Text) }
        'money' { return [decimal]::Parse($Text) }
        '^real' { return [single]::Parse($Text) }
        '^float' { return [double]::Parse($Text) }
        '^time' { return [timespan]::Parse($Text) }
        '^datetimeoffset' { return [datetimeoffset]::Parse($Text) }
        'date' { return [datetime]::Parse($Text) }
        '^uniqueidentifier' { return [guid]::Parse($Text) }
        'binary|image|hierarchyid|geography' { return , [Convert]::FromHexString($Text.Substring(2)) }
        default { return $Text.Trim('"') }
    }
}

$connection = [System.Data.SqlClient.SqlConnection]::new("Server=tcp:$env:SQLCMDSERVER; Encrypt=true; " +
    "Database=$env:SQLCMDDBNAME; User ID=$env:SQLCMDUSER; Password=$env:SQLCMDPASSWORD")
$connection.Open()
foreach ($line in Get-Content -LiteralPath "$Folder/tables") {
    $table, $type = $line.Split('|')
    $rows = [System.Data.DataTable]::new()
    $null = $rows.Columns.Add('marker', [byte])
    $null = $rows.Columns.Add('sample', [object])
    foreach ($record in Get-Content -LiteralPath "$Folder/rows/$table") {
        $marker, $text = $record.Split('|')
        $row = $rows.Rows.Add([byte] $marker)
        $row['sample'] = (ConvertTo-Value $type $text).PSObject.BaseObject
    }
    $copy = [System.Data.SqlClient.SqlBulkCopy]::new($connection, 'TableLock, KeepNulls, CheckConstraints', $null)
    $copy.DestinationTableName = "[dbo].[$table]"
    $copy.WriteToServer($rows)
}
$connection.Close()
