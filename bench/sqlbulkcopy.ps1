# Loads a file or folder with SqlBulkCopy, and prints the CPU and wall milliseconds that the load took.
# The server and login come from the SQLCMD* variables; $Description is from `bench-generate describe`.
param([string] $Table, [string] $Path, [string] $Description)
$ErrorActionPreference = 'Stop'
trap {
    [Console]::Error.WriteLine($_.Exception.GetBaseException().Message)
    exit 1
}

$shape = ConvertFrom-Json $Description
$files = (Get-ChildItem -LiteralPath $Path -File).FullName
Add-Type -Path (Join-Path $PSScriptRoot 'DelimitedReader.cs') -CompilerOptions '-optimize+'

$settings = [System.Data.SqlClient.SqlConnectionStringBuilder]::new()
$settings['Server'] = "tcp:$env:SQLCMDSERVER"
$settings['Database'] = $env:SQLCMDDBNAME
$settings['User ID'] = $env:SQLCMDUSER
$settings['Password'] = $env:SQLCMDPASSWORD
$settings['Encrypt'] = $true
$settings['Packet Size'] = 16384
$connection = [System.Data.SqlClient.SqlConnection]::new($settings.ConnectionString)
$connection.Open()

$copy = [System.Data.SqlClient.SqlBulkCopy]::new($connection, 'TableLock, KeepNulls, CheckConstraints', $null)
$copy.DestinationTableName = $Table
$copy.BulkCopyTimeout = 0
$copy.BatchSize = 1000000
$reader = [DelimitedReader]::new($files, $shape.columns.type, $shape.delimiter, $shape.quoted, $shape.db2_dates)

$cpuBefore = (Get-Process -Id $PID).TotalProcessorTime
$clock = [System.Diagnostics.Stopwatch]::StartNew()
$copy.WriteToServer([System.Data.IDataReader] $reader)
$cpu = (Get-Process -Id $PID).TotalProcessorTime - $cpuBefore
'{0} {1}' -f [long] $cpu.TotalMilliseconds, $clock.ElapsedMilliseconds
$connection.Close()
