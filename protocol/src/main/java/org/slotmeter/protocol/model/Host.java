package org.slotmeter.protocol.model;

/** A worker, as its agent found it at start-up. */
public record Host(String name, String bootId, String os, int cpus, long memoryBytes, long swapBytes, long pageBytes) {}
